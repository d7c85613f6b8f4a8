// @ts-check

/** @type {[Meeting, string][]} */
const MEETINGS = [
  ['missed', '✗ never met'],
  ['covered', '✓ met'],
  ['unpredicted', '✓ met, not predicted'],
  ['ignored', '– ignored'],
  ['possible', ''],
];

/**
 * The statements of a class, each with the classes that it can meet.
 * @param {ClassNode} node
 * @param {ClassNode[]} classes
 */
function statementList(node, classes) {
  const shownClasses = 8;
  const namesakes = groupBy(classes, (it) => [it.label]);
  const targetOf = (/** @type {number} */ index) => {
    const { href, name, label, home } = classes[index];
    return element('a', { href, title: name }, namesakes.get(label)?.length === 1 ? label : `${home.label}.${label}`);
  };
  const lineOf = (/** @type {number} */ line) => (node.page ? element('a', { href: `${sourceAddress(node.page[0])}#L${line}` }, String(line)) : String(line));
  /** @param {Statement} statement */
  const row = (statement) => {
    const meetings = MEETINGS.filter(([meeting]) => statement[meeting]).map(([meeting, words]) => {
      const targets = element('span');
      const more = paged(targets, statement[meeting] ?? [], shownClasses, targetOf);
      return element('div', { class: `targets ${meeting}` }, words && element('b', {}, words), targets, more);
    });
    return element(
      'tr',
      {},
      element('td', { class: 'none' }, statement.line > 0 && lineOf(statement.line)),
      element('td', {}, statement.text, statement.code && element('code', {}, statement.code)),
      element('td', {}, ...meetings),
    );
  };
  const table = element('table', { class: 'statements' });
  const footer = element('div');
  const hasGaps = node.methods.some((method) => method.statements.some((it) => it.missed));
  const onlyGaps = /** @type {HTMLInputElement} */ (element('input', { type: 'checkbox' }));
  const draw = () => {
    const methods = node.methods.map((it) => ({ ...it, statements: it.statements.filter((it) => it.missed || !onlyGaps.checked) }));
    const body = (/** @type {MethodStatements} */ { name, statements }) =>
      element('tbody', {}, element('tr', {}, element('th', { colspan: '3', scope: 'rowgroup' }, name)), ...statements.map(row));
    footer.replaceChildren(paged(table, methods.filter((it) => it.statements.length), 50, body));
  };
  onlyGaps.checked = hasGaps && (history.state?.onlyGaps ?? true);
  onlyGaps.onchange = () => {
    remember({ onlyGaps: onlyGaps.checked });
    draw();
  };
  draw();
  const filter = hasGaps && element('label', {}, onlyGaps, ' Only those with gaps');
  return element('div', {}, element('div', { class: 'toolbar' }, element('h2', {}, 'Statements'), filter), table, footer);
}
