// @ts-check

/**
 * The tests in any of some sets, as indexes into `ducatTests`.
 * @param {SourceData} data
 * @param {(number | undefined)[]} sets
 */
function testsIn(data, sets) {
  /** @type {Set<number>} */
  const tests = new Set();
  for (const [first, count] of sets.flatMap((set) => (set === undefined ? [] : data.testSets[set]))) {
    for (let test = first; test < first + count; test++) tests.add(test);
  }
  return [...tests];
}

/** @param {number[]} tests */
function failedFirst(tests) {
  const rank = (/** @type {number} */ test) => Number(ducatTests[test][1] !== 'failed');
  return tests.sort((one, other) => rank(one) - rank(other) || one - other);
}

/** @param {number} test */
function testLabel(test) {
  const [name, outcome, overlapped] = ducatTests[test];
  const doubt = 'Another test ran at the same time, and either may have covered this.';
  return element(
    'span',
    { class: 'test' },
    element('code', {}, name),
    element('span', { class: outcome === 'passed' ? 'tag' : 'tag missed' }, outcome),
    overlapped && element('span', { class: 'tag', title: doubt }, 'overlapped'),
  );
}

/** @param {number[]} tests */
function testList(tests) {
  const list = element('ul', { class: 'tests' });
  const more = paged(list, failedFirst(tests), 8, (test) => element('li', {}, testLabel(test)));
  const title = tests.length === 1 ? 'Covered by one test' : `Covered by ${tests.length} tests`;
  return tests.length > 0 && element('div', {}, element('h3', {}, title), list, more);
}

/**
 * How many of each definition's pairs each test covers, in one method.
 * @param {SourceData} data
 * @param {number} method
 */
function testMatrix(data, method) {
  const pairs = data.pairs.filter((it) => data.definitions[it.definition].method === method && ['covered', 'missed'].includes(it.status));
  const columns = [...groupBy(pairs, (pair) => [data.definitions[pair.definition]])];
  columns.sort(([one], [other]) => one.order - other.order);
  /** @type {Map<number, number[]>} */
  const rows = new Map();
  columns.forEach(([, pairs], column) => {
    for (const test of pairs.flatMap((pair) => testsIn(data, [pair.tests]))) {
      const cells = rows.get(test) ?? columns.map(() => 0);
      cells[column]++;
      rows.set(test, cells);
    }
  });
  const headings = columns.map(([{ variable, text }]) =>
    element('th', { scope: 'col' }, element('code', {}, variable), element('small', {}, ...withCode(text))),
  );
  const cell = (/** @type {number} */ count, /** @type {number} */ column) =>
    element('td', { class: count ? 'covered' : 'none' }, count ? `${count}/${columns[column][1].length}` : '·');
  const body = element('tbody');
  const more = paged(body, failedFirst([...rows.keys()]), 50, (test) =>
    element('tr', {}, element('th', { scope: 'row' }, testLabel(test)), ...(rows.get(test) ?? []).map(cell)),
  );
  const head = element('thead', {}, element('tr', {}, element('th', { scope: 'col' }, 'Test'), ...headings));
  const title = element('h3', {}, 'Pairs of each definition that each test covers');
  return rows.size > 0 && element('section', { class: 'matrix' }, title, element('table', {}, head, body), more);
}
