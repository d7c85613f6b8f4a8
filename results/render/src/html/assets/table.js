// @ts-check

/** A table of coverage that can be sorted and searched. It starts with the most gaps. */
class CoverageTable {
  /**
   * @param {string[]} criteria the first is the one that gaps are counted in
   * @param {string[]} figures the titles of plain numbers
   */
  constructor(criteria, figures = []) {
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
    this.sorted = 1;
    this.descends = true;
    this.headings = this.columns.map(({ title }, index) => {
      const button = element('button', {}, title);
      button.onclick = () => {
        this.descends = index === this.sorted ? !this.descends : index === 1 || figures.includes(title);
        this.sorted = index;
        this.draw();
      };
      return element('th', { scope: 'col' }, button);
    });
    this.search = /** @type {HTMLInputElement} */ (
      element('input', { type: 'search', placeholder: 'Search  ( / )', 'aria-label': 'Search', 'aria-keyshortcuts': '/' })
    );
    this.search.oninput = () => this.draw();
    this.body = element('tbody');
    this.footer = element('div', { role: 'status' });
    const table = element('table', {}, element('thead', {}, element('tr', {}, ...this.headings)), this.body);
    this.element = element('div', { class: 'coverage' }, table, this.footer);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.draw();
  }

  /** @param {Row[]} rows */
  matching(rows) {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const textOf = (/** @type {Row} */ row) => `${row.detail ?? ''}.${row.name} ${row.note ?? ''}`.toLowerCase();
    return rows.filter((row) => words.every((word) => textOf(row).includes(word)));
  }

  draw() {
    const [{ key }, sign] = [this.columns[this.sorted], this.descends ? -1 : 1];
    const keyed = this.matching(this.rows).map((row) => ({ row, key: key(row) }));
    keyed.sort((one, other) => (one.key < other.key ? -sign : one.key > other.key ? sign : 0));
    this.headings.forEach((heading) => heading.removeAttribute('aria-sort'));
    this.headings[this.sorted].setAttribute('aria-sort', this.descends ? 'descending' : 'ascending');
    const more = paged(this.body, keyed, 200, ({ row }) => coverageRow(row));
    this.footer.replaceChildren(keyed.length ? more : element('p', {}, 'Nothing matches.'));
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

/** @param {[number, number]} count */
function coverageCell([covered, total]) {
  if (!total) return element('td', { class: 'none' }, '–');
  const percent = `${Math.floor((100 * covered) / total)}%`;
  const bar = element('span', { class: 'bar' }, element('span', { style: `width:${percent}` }));
  return element('td', {}, element('small', {}, `${covered}/${total}`), element('span', { class: 'percent' }, percent), bar);
}
