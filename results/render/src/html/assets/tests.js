// @ts-check
// The tests that cover something. The runs of a parameterised or repeated test are shown as one.

const NAMED_RUNS = 3;

/**
 * The runs in any of some sets, as indexes into `ducatTests.runs`.
 * @param {TestSet[]} all
 * @param {(number | undefined)[]} sets
 */
function runsIn(all, sets) {
  /** @type {Set<number>} */
  const runs = new Set();
  for (const [first, count] of sets.flatMap((set) => (set === undefined ? [] : all[set]))) {
    for (let run = first; run < first + count; run++) runs.add(run);
  }
  return [...runs];
}

/**
 * Each test with its runs. Those that failed come first.
 * @param {number[]} runs
 */
function testsOf(runs) {
  const tests = [...groupBy(runs.map((run) => ducatTests.runs[run]), ([test]) => [test])];
  const rank = (/** @type {Run[]} */ runs) => Number(runs.every(([, , outcome]) => outcome !== 'failed'));
  return tests.sort(([one, ones], [other, others]) => rank(ones) - rank(others) || one - other);
}

/**
 * As in "adds  CartTest · 12 runs  failed [2] [7]". A test that only passed has no tag.
 * @param {[number, Run[]]} test
 */
function testLabel([test, runs]) {
  const [owner, name, whole] = ducatTests.tests[test];
  const numbers = (/** @type {Run[]} */ some) => some.slice(0, NAMED_RUNS).map((run) => ` ${run[1]}`).join('').trimEnd() + (some.length > NAMED_RUNS ? ' …' : '');
  const outcomes = [...groupBy(runs, ([, , outcome]) => (outcome === 'passed' ? [] : [outcome]))];
  const doubt = 'Another test ran at the same time, and either may have covered this.';
  const count = runs.length > 1 ? `${runs.length} runs` : runs[0][1] && `run ${runs[0][1]}`;
  return element(
    'span',
    { class: 'test', title: whole },
    element('code', {}, name),
    element(
      'small',
      {},
      [owner, count].filter(Boolean).join(' · '),
      ...outcomes.map(([outcome, some]) => element('span', { class: 'tag missed' }, outcome + (runs.length > 1 ? numbers(some) : ''))),
      runs.some(([, , , overlapped]) => overlapped) && element('span', { class: 'tag', title: doubt }, 'overlapped'),
    ),
  );
}

/** @param {number[]} runs */
function testList(runs) {
  const [list, tests] = [element('ul', { class: 'tests' }), testsOf(runs)];
  const more = paged(list, tests, 8, (test) => element('li', {}, testLabel(test)));
  const title = `Covered by ${tests.length === 1 ? 'one test' : `${tests.length} tests`}${runs.length > tests.length ? `, in ${runs.length} runs` : ''}`;
  return runs.length > 0 && element('div', {}, element('h3', {}, title), list, more);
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
    for (const [test] of pairs.flatMap((pair) => testsOf(runsIn(data.testSets, [pair.tests])))) {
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
  const more = paged(body, testsOf(runsIn(data.testSets, pairs.map((pair) => pair.tests))), 50, (test) =>
    element('tr', {}, element('th', { scope: 'row' }, testLabel(test)), ...(rows.get(test[0]) ?? []).map(cell)),
  );
  const head = element('thead', {}, element('tr', {}, element('th', { scope: 'col' }, 'Test'), ...headings));
  const title = element('h3', {}, 'Pairs of each definition that each test covers');
  return rows.size > 0 && element('section', { class: 'matrix by-test' }, title, element('div', {}, element('table', {}, head, body)), more);
}
