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

function panelTools() {
  const key = (/** @type {string} */ letter) => element('kbd', {}, letter);
  return element(
    'div',
    { class: 'tools' },
    element('button', { id: 'previous', 'aria-label': 'Previous gap', 'aria-keyshortcuts': 'p' }, 'Previous ', key('p')),
    element('button', { id: 'next', 'aria-keyshortcuts': 'n' }, 'Next gap ', key('n')),
    element('output', { id: 'position' }),
  );
}

/** @param {SourceData} data */
function legend({ scope }) {
  const sample = (/** @type {string} */ kind, text = '') => element('span', { class: kind }, text);
  /** @type {[HTMLElement, string][]} */
  const ofPairs = [
    [sample('spot missed', 'rate'), 'has a missed pair'],
    [sample('spot covered', 'rate'), 'all its pairs are covered'],
    [sample('stroke missed'), 'a flow that no test exercises'],
    [sample('stroke covered'), 'a covered flow'],
  ];
  /** @type {[HTMLElement, string][]} */
  const ofLines = [
    [sample('mark covered', '✓'), 'the line ran'],
    [sample('mark missed', '◐'), 'it ran, with gaps that a click on the mark names'],
    [sample('mark missed', '✗'), 'it never ran'],
    [sample('mark ignored', '–'), 'it is ignored'],
    [element('kbd', {}, 'Tab'), 'the next variable or line'],
    [element('kbd', {}, 'Enter'), 'into this panel'],
    [element('kbd', {}, 'Esc'), 'back, then let go'],
  ];
  const ofScope = { relation: 'This panel then says which classes its statements have met.', context: 'This panel then says which fields it reads, and leads to their tuples.' }[scope];
  const entries = ofScope ? ofLines : [...ofPairs, ...ofLines];
  return [
    element('h2', {}, ofScope ? 'Point at a line’s number' : 'Point at a variable'),
    element('p', {}, ofScope ?? 'Arrows show where its value comes from and where it goes. A click keeps them there.'),
    element('dl', { class: 'legend' }, ...entries.flatMap(([sign, words]) => [element('dt', {}, sign), element('dd', {}, words)])),
  ];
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
    testList(runsIn(data.testSets, [tests])),
    element('p', { class: 'command' }, element('a', { href: `#pair-${id}` }, 'Link'), ' · ', element('code', {}, `ducat explain ${id}${data.scopeFlag}`)),
  );
}

/**
 * @param {SourceData} data
 * @param {string} number
 */
function explainLine(data, number) {
  const { status, branches = [], tests = [] } = data.code.lines[number];
  const words = { covered: 'It ran.', missed: 'It never ran.', ignored: 'It is ignored, so no total counts it.' };
  const items = branches.map(([status, sentence]) => element('li', {}, mark(status), element('span', {}, ...withCode(sentence))));
  /** @type {{status: Status, text: string, href?: string}[]} */
  const findings = [
    ...data.pairs.filter((pair) => pair.missedOn === Number(number)).map((pair) => ({ ...pair, href: `#pair-${pair.id}` })),
    ...(data.findings ?? []).filter((it) => it.line === Number(number)),
  ];
  const list = element('ul', { class: 'findings' });
  const more = paged(list, findings.sort((one, other) => rankOf(one.status) - rankOf(other.status)), 20, ({ status, text, href }) =>
    element('li', {}, mark(status), element(href ? 'a' : 'span', href ? { href } : {}, ...withCode(text))),
  );
  return [
    element('h2', {}, `Line ${number}`),
    element(
      'div',
      {},
      element('p', {}, words[status]),
      list,
      more,
      items.length > 0 && element('h3', {}, 'Branches'),
      element('ul', { class: 'branches' }, ...items),
      testList(runsIn(data.testSetsOfLines, tests)),
    ),
  ];
}
