// @ts-check

/** A table of coverage that can be sorted, and that the search filters. */
class CoverageTable {
  /**
   * @param {string[]} criteria the first is the one that gaps are counted in
   * @param {string[]} figures the titles of plain numbers
   * @param {string} usualOrder a column's title, after a minus if it descends
   */
  constructor(criteria, figures = [], usualOrder = `-${criteria.length ? 'Missed' : figures[0]}`) {
    /** @type {Row[]} */
    this.rows = [];
    /** @type {{title: string, key: (row: Row) => string | number}[]} */
    this.columns = [
      { title: 'Name', key: (row) => `${row.name} ${row.detail ?? ''}`.toLowerCase() },
      ...criteria.slice(0, 1).map(() => ({
        title: 'Missed',
        key: (/** @type {Row} */ { counts: [[covered, total]] }) => total - covered,
      })),
      // What has nothing to cover sorts after what is fully covered.
      ...criteria.map((title, index) => ({
        title,
        key: (/** @type {Row} */ { counts }) => (counts[index][1] ? counts[index][0] / counts[index][1] : 2),
      })),
      ...figures.map((title, index) => ({ title, key: (/** @type {Row} */ row) => row.figures?.[index] ?? 0 })),
    ];
    this.usualOrder = this.order = usualOrder;
    this.isSearched = true;
    /** @type {(order: string) => void} */
    this.onSort = () => {};
    /** @type {() => (Node | string)[]} */
    this.whenEmpty = () => ['Nothing in this table matches.'];
    this.headings = this.columns.map(({ title }) => {
      const button = element('button', {}, title);
      button.onclick = () => {
        const descendsFirst = title === 'Missed' || figures.includes(title);
        this.order = this.order === title || (descendsFirst && this.order !== `-${title}`) ? `-${title}` : title;
        this.draw();
        this.onSort(this.order);
      };
      return element('th', { scope: 'col' }, button);
    });
    this.body = element('tbody');
    this.footer = element('div', { role: 'status' });
    const table = element('table', {}, element('thead', {}, element('tr', {}, ...this.headings)), this.body);
    this.element = element('div', { class: 'coverage', style: `--figures:${this.columns.length - 1}` }, table, this.footer);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.draw();
  }

  /** @param {string} order that of another table may name a column which this one lacks */
  sortBy(order = '') {
    this.order = this.columns.some(({ title }) => [title, `-${title}`].includes(order)) ? order : this.usualOrder;
  }

  draw() {
    const sign = this.order.startsWith('-') ? -1 : 1;
    const sorted = this.columns.findIndex(({ title }) => [title, `-${title}`].includes(this.order));
    const keyed = (this.isSearched ? this.rows.filter(searchFilter()) : this.rows).map((row) => ({ row, key: this.columns[sorted].key(row) }));
    keyed.sort((one, other) => (one.key < other.key ? -sign : one.key > other.key ? sign : 0));
    this.headings.forEach((heading) => heading.removeAttribute('aria-sort'));
    this.headings[sorted].setAttribute('aria-sort', sign < 0 ? 'descending' : 'ascending');
    const more = paged(this.body, keyed, 200, ({ row }) => coverageRow(row));
    this.footer.replaceChildren(keyed.length ? more : element('p', {}, ...this.whenEmpty()));
  }
}

/** @param {Row} row */
function coverageRow({ name, note, href, detail, counts, figures = [] }) {
  const heading = element(
    'th',
    { scope: 'row' },
    element('a', { href: href ?? '' }, name),
    note && element('span', { class: 'tag' }, note),
    detail && element('small', {}, detail),
  );
  const missed = counts.slice(0, 1).map(([covered, total]) => total - covered);
  const gaps = missed.map((count) => element('td', { class: count ? 'gaps' : 'none' }, String(count)));
  const numbers = figures.map((figure) => element('td', figure ? {} : { class: 'none' }, String(figure)));
  return element('tr', {}, heading, ...gaps, ...counts.map(coverageCell), ...numbers);
}

/** @param {Count} count */
function coverageCell(count) {
  if (!count[1]) return element('td', { class: 'none' }, '–');
  return element('td', {}, element('small', {}, count.join('/')), element('span', { class: 'percent' }, percentOf(count)), barOf(count));
}
