// @ts-check
// A source page. The address's query has the scope, and its fragment a class, a method, a line, a spot or a pair.

/** With more rows than this, a table starts closed and leaves the screen to the source. */
const FEW_ROWS = 8;
const FEW_FIELDS = 24;

/**
 * The data of the scope that the address asks for, or else the page's own and the reason for that.
 * @returns {Promise<[SourceData, string?]>}
 */
async function loadScope() {
  /** @type {ScopeData & {code: Code}} */
  const own = await packedPageData();
  const complete = (/** @type {ScopeData} */ data) => ({
    ...data,
    code: data.code ?? own.code,
    testSetsOfLines: (data.code ? data : own).testSets,
    graphsFile: data.graphsFile ?? own.graphsFile,
    scopeOfGraphs: (data.graphsFile ? data : own).scope,
  });
  const scope = new URLSearchParams(location.search).get('scope') ?? 'method';
  if (scope === own.scope) return [complete(own)];
  const instead = `so this is ${own.scope} scope.`;
  if (!frontPages.has(scope)) return [complete(own), `The run did not record ${scope} scope, ${instead}`];
  const file = `${own.stem}.${scope}.js`;
  /** @type {ScopeData | null | undefined} */
  const data = await loadPacked(file).catch(() => undefined);
  if (data === undefined) return [complete(own), `${file} is missing or damaged, ${instead} Write the report again.`];
  return data ? [complete(data)] : [complete(own), `Nothing in this file counts in ${scope} scope, ${instead}`];
}

/**
 * The tables of the file's classes and methods, and the buttons of its fields.
 * @param {SourceData} data
 */
function summariesOf(data) {
  /** @param {string} id @param {string} title @param {string} count @param {boolean} isOpen @param {Node} content */
  const fold = (id, title, count, isOpen, content) =>
    element('details', { id, ...(isOpen && { open: '' }) }, element('summary', {}, `${title} `, element('small', {}, count)), content);
  /** @param {string} id @param {string} title @param {Row[]} rows */
  const foldedTable = (id, title, rows) => {
    const table = new CoverageTable(data.criteria);
    table.isSearched = false;
    table.sortBy(history.state?.[id]);
    table.onSort = (order) => remember({ [id]: order });
    table.show(rows);
    return fold(id, title, String(rows.length), rows.length <= FEW_ROWS, table.element);
  };
  /** @param {'class' | 'method'} kind @param {Figures} figures @param {string} name */
  const row = (kind, figures, name) => ({ ...figures, name, href: fragment({ [kind]: name }) });
  const classes = data.classes.map((figures, number) => row('class', figures, data.code.classes[number].name));
  const methods = data.methods.map((figures, number) => row('method', figures, methodName(data, number)));
  const { fields = [] } = data;
  const buttons = element('div', {}, ...fields.map(fieldButton));
  return [
    ...(classes.length > 1 ? [foldedTable('classes', 'Classes', classes)] : []),
    foldedTable('methods', 'Methods', methods),
    ...(fields.length ? [fold('fields', 'Fields', `${fields.length} · writers against readers`, fields.length <= FEW_FIELDS, buttons)] : []),
  ];
}

/** @param {Element | null | undefined} row the only one to be marked, which is scrolled to */
function markRow(row, /** @type {ScrollLogicalPosition} */ block = 'start') {
  document.querySelector('.line.marked')?.classList.remove('marked');
  row?.classList.add('marked');
  row?.scrollIntoView({ block });
  if (row) byId('code').scrollLeft = 0;
}

/**
 * Shows the totals of a class, which are not its file's, and scrolls to it unless the file starts with it.
 * @param {SourceData} data
 * @param {number} number
 */
function showClass(data, number) {
  const { classes, methods } = data.code;
  const [{ name, line }, { counts }] = [classes[number], data.classes[number]];
  if (classes.length === 1) return;
  showTotals(data.criteria, counts, `Class ${name}, without the others of its file`);
  if (classes.every((other) => other.line >= line)) return;
  byId('explanation').replaceChildren(element('h2', {}, 'Class ', element('code', {}, name)), figuresOf(data.criteria, counts));
  markRow(document.getElementById(`L${line}`) ?? byId(`m${methods.findIndex((method) => method.class === number)}`).parentElement);
}

/**
 * Goes to what the address names. If the page lacks that, it gives a sentence that says so.
 * @param {SourceData} data
 * @param {SourceSelection} selection
 */
function followAddress(data, selection) {
  const [asked, hash] = [addressFields(), location.hash.slice(1)];
  const [, line, column] = /^L(\d+)(?::(\d+))?$/.exec(hash) ?? [];
  const lacks = (/** @type {string} */ what) => `In ${data.scope} scope, this page has no ${what}.`;
  const count = data.classes.length;
  showTotals(data.criteria, data.totals.counts, count > 1 ? `All ${count} classes of this file` : '');
  selection.show(undefined);
  markRow(undefined);
  if (hash.startsWith('pair-')) {
    const pair = data.pairs.find((it) => hash === `pair-${it.id}`);
    if (!pair) return lacks(hash.replace('-', ' '));
    const left = history.state?.spot;
    selection.visit(byId(spotsOf(data, pair).includes(left) ? left : `s${pair.spot}`), pair);
  } else if (line) {
    const row = document.getElementById(`L${line}`);
    if (!row) return lacks(`line ${line}`);
    markRow(row, 'center');
    const spot = /** @type {HTMLElement | null} */ (row.querySelector(`.spot[data-column="${column}"]`));
    if (spot) selection.visit(spot);
    else if (data.code.lines[line]) selection.show(/** @type {HTMLElement} */ (row.firstElementChild));
  } else if (asked.class) {
    const number = data.code.classes.findIndex((it) => it.name === asked.class);
    if (number < 0) return lacks(`class ${asked.class}`);
    showClass(data, number);
  } else if (asked.method) {
    const button = document.getElementById(`m${data.methods.findIndex((_, number) => methodName(data, number) === asked.method)}`);
    if (!button) return lacks(`method ${asked.method}`);
    button.focus({ preventScroll: true });
    markRow(button.parentElement);
  } else if (hash && !document.getElementById(hash)) {
    return lacks(`“${hash}”`);
  }
}

/**
 * Where the reader is, in a form that holds in every scope: at what is explained or marked, or else at the middle line.
 * @param {SourceSelection} selection
 */
function presentPlace({ current }) {
  const isInView = (/** @type {Element} */ it) => it.getBoundingClientRect().bottom > 0 && it.getBoundingClientRect().top < innerHeight;
  const marked = document.querySelector('.line.marked');
  if (current && isInView(current)) return placeOf(current);
  if (marked ? isInView(marked) : scrollY === 0) return location.hash.startsWith('#pair-') && current ? placeOf(current) : location.hash;
  const { scrollMarginTop, scrollMarginBottom } = getComputedStyle(/** @type {Element} */ (document.querySelector('#listing .line')));
  const middle = (parseFloat(scrollMarginTop) + innerHeight - parseFloat(scrollMarginBottom)) / 2;
  const row = document.elementFromPoint(byId('code').getBoundingClientRect().x + 4, middle)?.closest('.line[id]');
  return row ? `#${row.id}` : '';
}

async function startSource() {
  const [data, excuse] = await loadScope();
  nameScope(data.scope);
  markListing(data);
  byId('summaries').append(...(excuse ? [element('p', { class: 'notice', role: 'alert' }, excuse)] : []), ...summariesOf(data));
  byId('panel').append(panelTools(), element('div', { id: 'explanation' }));
  const selection = new SourceSelection(data);
  selection.listen();
  searchInDropdown();
  keepFolds();
  keepPlace((scope) => sourceAddress(`${data.stem}.html`, scope) + presentPlace(selection));
  onAddress(() => {
    tellUnknown(undefined);
    tellUnknown(followAddress(data, selection));
  });
}

startSource();
