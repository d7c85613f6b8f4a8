// @ts-check

const MARKS = { covered: '✓', missed: '✗', infeasible: '∅', ignored: '–' };

/** @param {Status} status */
function mark(status) {
  return element('span', { class: `mark ${status}`, role: 'img', 'aria-label': status }, MARKS[status]);
}

/**
 * A sentence in which what stands in backticks is set as code. All of it stays text.
 * @param {string} sentence
 */
function withCode(sentence) {
  const parts = sentence.split('`');
  return parts.length % 2 ? parts.map((part, index) => (index % 2 ? element('code', {}, part) : part)) : [sentence];
}

/**
 * The explanation of what starts or ends at one spot.
 * @param {SourceData} data
 * @param {Pair[]} pairs the first is shown in full
 * @param {Definition[]} unused
 * @param {Leaving[]} leaving
 * @param {(pair?: Pair) => void} choose is told which pair is shown in full
 */
function explainSpot(data, pairs, unused, leaving, choose) {
  const definitions = pairs.map((pair) => data.definitions[pair.definition]);
  const variables = new Set([...definitions, ...unused, ...leaving].map((it) => it.variable));
  const fields = (data.fields ?? []).filter((field) => definitions.some((it) => it.field === field.name));
  const count = (/** @type {Status} */ status) => [...pairs, ...leaving].filter((pair) => pair.status === status).length;
  const statuses = /** @type {Status[]} */ (['missed', 'covered', 'infeasible', 'ignored']).filter(count);
  const list = element('div');
  const more = paged(list, pairs, 40, (pair) => {
    const summary = element('summary', {}, mark(pair.status), element('span', {}, ...withCode(pair.text)));
    const entry = /** @type {HTMLDetailsElement} */ (element('details', { class: `pair ${pair.status}` }, summary));
    const open = () => {
      list.querySelectorAll('details[open]').forEach((other) => other.removeAttribute('open'));
      entry.replaceChildren(summary, explainPair(data, pair));
      entry.open = true;
    };
    summary.onclick = (event) => {
      event.preventDefault();
      if (entry.open) entry.open = false;
      else open();
      summary.focus();
      choose(entry.open ? pair : undefined);
    };
    if (pair === pairs[0]) open();
    return entry;
  });
  const others = element('ul', { class: 'leaving' });
  const missedFirst = [...leaving].sort((one, other) => Number(other.status === 'missed') - Number(one.status === 'missed'));
  const moreOthers = paged(others, missedFirst, 40, ({ status, text, href }) => element('li', {}, mark(status), element('a', { href }, ...withCode(text))));
  return [
    element('h2', {}, element('code', {}, [...variables].join(', '))),
    element('p', {}, statuses.map((status) => `${count(status)} ${status}`).join(', ')),
    ...unused.map((it) => element('p', {}, ...withCode(`Nothing can read ${it.text}. No total counts it.`))),
    list,
    more,
    ...(leaving.length ? [element('h3', {}, 'In other files'), others, moreOthers] : []),
    ...fields.map((field) => element('p', {}, 'Writers and readers of ', fieldButton(field))),
  ];
}

/**
 * @param {SourceData} data
 * @param {Pair} pair
 */
function explainPair(data, { id, definition, status, level, calls, approach = [], steps = [], overwrittenAt = [], tests, notes = [] }) {
  const item = (/** @type {number} */ step, /** @type {string} */ kind) => {
    const [, sentence, href] = data.steps[step];
    return element('li', { class: kind }, ...(href ? [element('a', { href }, ...withCode(sentence))] : withCode(sentence)));
  };
  const orders = [...approach.map((step) => item(step, 'approach')), ...steps.map((step) => item(step, ''))];
  const lines = overwrittenAt.filter(Boolean);
  const { href, spot } = data.definitions[definition];
  const link = href && element('a', { href }, spot === undefined ? 'Open the file of the definition' : 'Go to the definition');
  return element(
    'div',
    {},
    level && element('p', { class: 'level' }, element('span', { class: 'tag' }, level), ' ', link),
    steps.length > 0 && element('h3', {}, 'To cover it'),
    calls && element('p', { class: 'calls' }, element('code', {}, calls)),
    steps.length > 0 && element('ol', {}, ...orders),
    lines.length > 0 && element('p', {}, `On other paths, the value is overwritten at ${lines.join(', ')}.`),
    ...notes.map((note) => element('p', {}, ...withCode(note))),
    status === 'ignored' && element('p', {}, 'It is ignored, so no total counts it.'),
    testList(testsIn(data, [tests])),
    element('p', { class: 'command' }, element('a', { href: `#pair-${id}` }, 'Link'), ' · ', element('code', {}, `ducat explain ${id}${data.scopeFlag}`)),
  );
}

/**
 * @param {SourceData} data
 * @param {string} number
 */
function explainLine(data, number) {
  const { status, branches = [], tests = [] } = data.lines[number];
  const words = { covered: 'It ran.', missed: 'It never ran.', ignored: 'It is ignored, so no total counts it.' };
  const items = branches.map(([status, sentence]) => element('li', {}, mark(status), element('span', {}, ...withCode(sentence))));
  return [
    element('h2', {}, `Line ${number}`),
    element(
      'div',
      {},
      element('p', {}, words[status]),
      items.length > 0 && element('h3', {}, 'Branches'),
      element('ul', { class: 'branches' }, ...items),
      testList(testsIn(data, tests)),
    ),
  ];
}
