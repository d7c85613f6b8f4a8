// @ts-check
// Marks the text of a source with one scope's data. Nothing lies over the code: all that is added to a row follows it.

const SHOWN_BRANCHES = 4;
const ROWS_IN_GROUP = 100;
const LINE_WORDS = { covered: 'ran', partial: 'ran, with gaps', missed: 'never ran', ignored: 'is ignored' };

/** @param {SourceData} data */
function markListing(data) {
  const headers = byId('listing').classList.contains('outline') ? fillOutline(data) : data.code.methods.map((it) => byId(`L${it.line || 1}`));
  const statuses = statusesOfSpots(data);
  const spot = (/** @type {number} */ id) =>
    element('span', { id: `s${id}`, class: `spot ${statuses.get(id) ?? 'unused'}`, role: 'button', tabindex: '0' });
  for (const [id, line, column, length] of data.spots.tokens) {
    const made = spot(id);
    made.dataset.column = String(column + 1);
    wrapText(/** @type {Element} */ (byId(`L${line}`).lastElementChild), column, length, made);
  }
  for (const [id, { line, header = 0 }, label] of data.spots.chips) {
    const made = spot(id);
    made.append(label);
    addChip((line && document.getElementById(`L${line}`)) || headers[header], element('span', { class: 'chip' }, made));
  }
  markLines(data);
  data.code.methods.forEach((_, number) => addChip(headers[number], methodButton(data, number)));
}

/**
 * Without a source: a row with the name of each method, and an empty one for each line with code. Gives the first kind.
 * @param {SourceData} data
 */
function fillOutline(data) {
  /** @param {Record<string, string>} ofRow @param {Record<string, string>} ofGutter @param {Node | string} text */
  const row = (ofRow, ofGutter, text) => element('div', { class: 'line', ...ofRow }, element('span', { class: 'gutter', ...ofGutter }), element('code', {}, text));
  const headers = data.code.methods.map(({ line }, number) => ({ line, row: row({}, {}, element('b', {}, methodName(data, number))) }));
  const lines = Object.keys(data.code.lines).map((line) => ({ line: Number(line), row: row({ id: `L${line}` }, { 'data-line': line }, '  ') }));
  const rows = [...headers, ...lines].sort((one, other) => one.line - other.line);
  for (let first = 0; first < rows.length; first += ROWS_IN_GROUP) {
    const group = rows.slice(first, first + ROWS_IN_GROUP).map((it) => it.row);
    byId('arrows').before(element('div', { class: 'group', style: `--rows:${group.length}` }, ...group));
  }
  byId('listing').setAttribute('style', `--columns:0;--digits:${String(rows.at(-1)?.line ?? 0).length}`);
  return headers.map((it) => it.row);
}

/**
 * A spot is missed if any of its pairs is, and else covered if any is.
 * @param {SourceData} data
 */
function statusesOfSpots(data) {
  /** @type {Map<number | undefined, Status>} */
  const statuses = new Map();
  const pairs = data.pairs.map((pair) => ({ status: pair.status, spots: [data.definitions[pair.definition].spot, ...(pair.through ?? []), pair.spot] }));
  const leaving = (data.leaving ?? []).map((pair) => ({ status: pair.status, spots: [pair.spot, ...(pair.through ?? [])] }));
  for (const { status, spots } of [...pairs, ...leaving].sort((one, other) => rankOf(other.status) - rankOf(one.status))) {
    for (const spot of spots) statuses.set(spot, status);
  }
  return statuses;
}

/** @param {Status} status */
function rankOf(status) {
  return ['missed', 'covered', 'infeasible', 'ignored'].indexOf(status);
}

/**
 * Moves a token's text into `wrapper`, which takes its place.
 * @param {Element} code
 * @param {number} column
 * @param {number} length
 * @param {HTMLElement} wrapper
 */
function wrapText(code, column, length, wrapper) {
  const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = /** @type {Text} */ (walker.currentNode);
    if (column < text.length) {
      const token = text.splitText(column);
      if (length < token.length) token.splitText(length);
      token.replaceWith(wrapper);
      return wrapper.append(token);
    }
    column -= text.length;
  }
  code.append(wrapper);
}

/**
 * Adds to the end of a row, and widens the listing for it: a group cuts off what sticks out.
 * @param {HTMLElement} row
 * @param {HTMLElement} chip
 */
function addChip(row, chip) {
  row.append(chip);
  const text = row.textContent ?? '';
  const [tabs, wide] = [/\t/g, /[\u1100-\uffff]/g].map((letters) => text.match(letters)?.length ?? 0);
  const columns = text.length + 3 * tabs + wide + 4 * (row.children.length - 2);
  const { style } = byId('listing');
  if (columns > Number(style.getPropertyValue('--columns'))) style.setProperty('--columns', String(columns));
}

/** @param {SourceData} data */
function markLines(data) {
  const missedPairs = new Set(data.pairs.map((pair) => pair.missedOn));
  const findingsOn = groupBy(data.findings ?? [], (it) => [it.line]);
  for (const row of document.querySelectorAll('#listing .line:is(.covered, .partial, .missed, .ignored)')) row.className = 'line';
  for (const [number, { status, branches, tests, missed = [] }] of Object.entries(data.code.lines)) {
    const [row, findings] = [document.getElementById(`L${number}`), findingsOn.get(Number(number)) ?? []];
    if (!row) continue;
    // That a line which never ran misses all its branches goes without saying.
    const notes = [...(status === 'covered' ? missed : []), ...findings.flatMap((it) => it.chip ?? [])];
    const shown = status === 'covered' && (notes.length || missedPairs.has(Number(number))) ? 'partial' : status;
    const gutter = /** @type {HTMLElement} */ (row.firstElementChild);
    row.classList.add(shown);
    gutter.setAttribute('role', 'button');
    gutter.setAttribute('aria-label', `Line ${number} ${LINE_WORDS[shown]}`);
    gutter.tabIndex = branches || tests || findings.length ? 0 : -1;
    if (notes.length > SHOWN_BRANCHES) notes.splice(SHOWN_BRANCHES, Infinity, `and ${notes.length - SHOWN_BRANCHES} more`);
    for (const note of notes) addChip(row, element('span', { class: 'chip branch' }, note));
  }
}

/**
 * As in "Cart.price(int)".
 * @param {SourceData} data
 * @param {number} number
 */
function methodName({ code }, number) {
  return `${code.classes[code.methods[number].class].name}.${code.methods[number].name}`;
}

/**
 * As in "3/4 · 1 pair ignored · graph". Default arguments share the line of their function, and say "defaults".
 * @param {SourceData} data
 * @param {number} number
 */
function methodButton(data, number) {
  const { counts, note } = data.methods[number];
  const label = [counts[0][1] && counts[0].join('/'), note, data.code.methods[number].isForDefaults ? 'defaults' : 'graph'];
  const attributes = { class: 'chip', id: `m${number}`, 'data-method': String(number), title: methodName(data, number) };
  return element('button', attributes, label.filter(Boolean).join(' · '));
}

/**
 * Notes after each line what a pair's path does there, and which lines overwrite its value. A long line may push its note
 * out of view, so the gutter has the step's number too.
 * @param {SourceData} data
 * @param {Pair} [pair]
 */
function notePath(data, pair) {
  document.querySelectorAll('.chip.step, .gutter .badge').forEach((note) => note.remove());
  const steps = [...(pair?.approach ?? []), ...(pair?.steps ?? [])].map((step, index) => {
    const [line, sentence] = data.steps[step];
    const text = `${index + 1}. ${sentence.replace(/^take the /, '').replaceAll('`', '').replace(` at ${line}`, '')}`;
    return { line, badge: String(index + 1), text };
  });
  const overwrites = (pair?.overwrittenAt ?? []).map((line) => ({ line, badge: '=', text: 'overwrites it' }));
  for (const [line, notes] of groupBy([...steps, ...overwrites], (note) => [note.line])) {
    const [row, text] = [document.getElementById(`L${line}`), notes.map((note) => note.text).join('   ')];
    if (!row) continue;
    row.firstElementChild?.append(element('span', { class: 'badge', title: text }, notes[0].badge));
    addChip(row, element('span', { class: 'chip step' }, text));
  }
  // Where there is room, a note moves to the right margin and out of the arrows' way.
  const margin = byId('listing').getBoundingClientRect().left + byId('code').clientWidth - 8;
  const added = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('.chip.step')]);
  const rooms = added.map((note) => Math.max(0, margin - note.getBoundingClientRect().right));
  added.forEach((note, index) => note.style.setProperty('--room', `${rooms[index]}px`));
}
