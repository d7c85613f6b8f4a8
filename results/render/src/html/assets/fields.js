// @ts-check

/** Of a wider table, the readers with the most missed pairs are shown first. */
const FIRST_READERS = 60;

/** @param {Heading} heading */
function headingOf({ text, place, href }) {
  const name = element('code', {}, text);
  return [href ? element('a', { href }, name) : name, element('small', {}, place)];
}

/**
 * A row for each writer of a field and a column for each reader. A mark leads to its pair.
 * @param {Field} field
 * @param {number[]} columns indexes of readers
 */
function fieldMatrix({ writers, readers, cells }, columns) {
  const pairsAt = groupBy(cells, ([writer, reader]) => [`${writer} ${reader}`]);
  const cell = (/** @type {number} */ writer, /** @type {number} */ reader) => {
    const pairs = pairsAt.get(`${writer} ${reader}`) ?? [];
    const marks = pairs.map(([, , status, href, words]) => element('a', { href, title: `${status}, ${words}` }, mark(status)));
    const isGap = pairs.some(([, , status]) => status === 'missed');
    return element('td', { class: isGap ? 'gap' : 'none' }, ...(marks.length ? marks : ['·']));
  };
  const body = element('tbody');
  const more = paged(body, [...writers.keys()], 50, (writer) =>
    element('tr', {}, element('th', { scope: 'row' }, ...headingOf(writers[writer])), ...columns.map((it) => cell(writer, it))),
  );
  const headings = columns.map((reader) => element('th', { scope: 'col' }, ...headingOf(readers[reader])));
  const head = element('thead', {}, element('tr', {}, element('th', { scope: 'col' }, 'Written ↓  Read →'), ...headings));
  return [element('table', {}, head, body), more];
}

/**
 * Opens the dialog with a field's writers against its readers.
 * @param {Field} field
 */
function showField(field) {
  const all = [...field.readers.keys()];
  const gaps = groupBy(field.cells.filter((it) => it[2] === 'missed'), (it) => [it[1]]);
  const worst = [...all].sort((one, other) => (gaps.get(other)?.length ?? 0) - (gaps.get(one)?.length ?? 0));
  const first = worst.slice(0, FIRST_READERS).sort((one, other) => one - other);
  const matrix = element('section', { class: 'matrix field' }, ...fieldMatrix(field, first));
  const wider = element('button', { class: 'more' }, `Show all ${all.length} readers`);
  wider.hidden = first.length === all.length;
  wider.onclick = () => {
    matrix.replaceChildren(...fieldMatrix(field, all));
    wider.hidden = true;
  };
  const key = /** @type {Status[]} */ (['covered', 'missed', 'infeasible']).flatMap((it) => [mark(it), `${it}  `]);
  const summary = `${field.count[0]} of ${field.count[1]} pairs are covered. `;
  const caption = element('p', { class: 'key' }, summary, ...key, '· no pair. A decision has a mark for each outcome.');
  const dialog = fillDialog(field.name, caption, wider, matrix);
  matrix.onclick = (event) => void (/** @type {Element} */ (event.target).closest('a') && dialog.close());
  dialog.showModal();
}

/** @param {Field} field */
function fieldButton(field) {
  const [covered, total] = field.count;
  const figure = element('small', { class: covered < total ? 'gaps' : '' }, `${covered}/${total}`);
  const button = element('button', { title: `Writers and readers of ${field.name}` }, element('code', {}, field.label), ' ', figure);
  button.onclick = () => showField(field);
  return button;
}
