// @ts-check
// The front page of a scope. The address says which table is shown, of which module and package, sorted and searched how.

/** @param {Row[]} rows @param {string[]} criteria @returns {Count[]} */
function sumOf(rows, criteria) {
  const sum = (/** @type {number} */ index, /** @type {number} */ part) => rows.reduce((total, row) => total + row.counts[index][part], 0);
  return criteria.map((_, index) => [sum(index, 0), sum(index, 1)]);
}

/**
 * The rows of each table. The links of modules and packages are left to the caller, and so are the methods.
 * @param {IndexData} data
 * @param {Names} names
 * @returns {Record<string, Group[]>}
 */
function tablesOf(data, names) {
  const places = packagePlaces(names);
  const home = (/** @type {number} */ number) => ({ module: names.packages[number][0], package: names.packages[number][1] });
  const packages = data.packages.map(([number, row]) => {
    const place = home(number);
    return { ...row, ...place, name: place.package, detail: places[number] === place.package ? '' : place.module };
  });
  const modules = [...groupBy(packages, (it) => [it.module])].map(([module, rows]) => ({ name: module, module, counts: sumOf(rows, data.criteria) }));
  const classes = data.classes.map(([number, { counts, note }, methods]) => {
    const { name, stem, package: index } = names.classes[number];
    const page = sourceAddress(`${stem}.html`);
    return { counts, note, ...home(index), detail: places[index], name, page, methods, href: page + fragment({ class: name }) };
  });
  const fields = data.fields?.map((it) => ({ ...it, detail: it.package, href: pathToParts + it.file }));
  return { ...(fields && { fields }), ...(modules.length > 1 && { modules }), packages, classes, methods: [] };
}

/**
 * @param {IndexData} data
 * @param {Group[]} classes
 * @returns {Promise<Group[]>}
 */
async function loadMethodRows(data, classes) {
  /** @type {[string, Figures][][]} */
  const ofClasses = await loadPacked(pathToParts + data.methodsFile);
  return classes.flatMap(({ name: owner, module, package: home, detail, page }, index) =>
    ofClasses[index].map(([method, { counts, note }]) => {
      const name = `${owner}.${method}`;
      return { counts, note, module, package: home, detail, name, href: page + fragment({ method: name }) };
    }),
  );
}

function startIndex() {
  /** @type {IndexData} */
  const data = pageData();
  const levels = tablesOf(data, ducatNames);
  const table = new CoverageTable(data.criteria);
  const fieldTable = new CoverageTable(['Tuples'], ['Partly tested', 'Creation sites'], '-Partly tested');
  const tabs = new Map(Object.keys(levels).map((level) => [level, element('a')]));
  const [place, content, others] = [element('p', { class: 'place' }), element('div'), element('div')];
  const totalsOfAll = [...byId('totals').children];

  /** @param {Group} row */
  function isWithin(row, { module, package: name } = addressFields()) {
    return (!module || !row.module || row.module === module) && (!name || !row.package || row.package === name);
  }

  /** How many rows of each table match the search. @param {Record<string, string | undefined>} asked */
  function countMatches(asked) {
    const matches = searchFilter();
    const found = (/** @type {Group[]} */ rows) => rows.filter((row) => isWithin(row, asked) && matches(row));
    const counts = new Map(Object.entries(levels).map(([level, rows]) => [level, found(rows).length]));
    return levels.methods.length ? counts : counts.set('methods', found(levels.classes).reduce((sum, row) => sum + (row.methods ?? 0), 0));
  }

  /** @type {Promise<unknown> | undefined} */
  let loadedMethods;

  /** Most readers never ask for the methods, which in a large project take seconds. @param {() => void} action */
  function withMethodsIfAsked(action) {
    if (levels.methods.length || !(searchBox.value || currentLevel() === 'methods')) return action();
    byId('tables').ariaBusy = 'true';
    loadedMethods ??= loadMethodRows(data, levels.classes).then(
      (rows) => (levels.methods = rows),
      () => byId('tables').before(element('p', { class: 'notice', role: 'alert' }, `${data.methodsFile} is missing or damaged. Write the report again.`)),
    );
    loadedMethods.then(action).then(() => (byId('tables').ariaBusy = null));
  }

  function currentLevel() {
    const { level = '', module, package: name } = addressFields();
    if (tabs.has(level)) return level;
    if (levels.fields && !module && !name) return 'fields';
    if (levels.modules && !module && !name) return 'modules';
    return name || levels.packages.length === 1 ? 'classes' : 'packages';
  }

  /** Where else the search has matches. @param {Map<string, number>} counts */
  function otherTables(counts) {
    const asked = addressFields();
    const isInPlace = [...counts.values()].some(Boolean);
    const within = isInPlace ? asked : { q: asked.q, sort: asked.sort };
    const links = [...(isInPlace ? counts : countMatches(within))]
      .filter(([, count]) => count)
      .map(([level, count]) => element('a', { href: fragment({ ...within, level }) }, `${level} (${count})`));
    if (!links.length) return ['Nothing in these tables matches.'];
    return [isInPlace ? 'This table has no match, but these do:' : 'Nothing matches here, but in the whole project these do:', ...links.flatMap((it) => [' ', it])];
  }

  function show() {
    const asked = addressFields();
    const [current, counts] = [currentLevel(), countMatches(asked)];
    for (const [level, tab] of tabs) {
      tab.replaceChildren(level, ' ', element('small', {}, String(counts.get(level))));
      tab.setAttribute('href', fragment({ ...asked, level }));
      tab.setAttribute('aria-current', String(level === current));
    }
    const where = [(levels.modules || !asked.package) && asked.module, asked.package].filter(Boolean).join(' · ');
    place.replaceChildren('In ', element('b', {}, where), ' ', element('a', { href: fragment({ level: current, q: asked.q, sort: asked.sort }) }, 'Show all'));
    place.hidden = !where;
    const packages = levels.packages.filter((row) => isWithin(row, asked));
    if (where) showTotals(data.criteria, sumOf(packages, data.criteria), `${asked.package ? 'Package' : 'Module'} ${where}`);
    else byId('totals').replaceChildren(...totalsOfAll);
    // The gaps are the whole project's, and would push what was asked for off the screen.
    byId('overview').classList.toggle('aside', Boolean(where || asked.q));

    const shown = current === 'fields' ? fieldTable : table;
    const linked = (/** @type {Group} */ row) => (row.href ? row : { ...row, href: fragment({ module: row.module, package: row.package, sort: asked.sort }) });
    shown.sortBy(asked.sort);
    shown.whenEmpty = () => otherTables(counts);
    shown.show(levels[current].filter((row) => isWithin(row, asked)).map(linked));
    if (!content.contains(shown.element)) content.replaceChildren(shown.element);
    showOtherMatches(others, ['package', 'class', 'method', ...(levels.fields ? ['field'] : [])]);
    tellUnknown(where && !packages.length ? `This report has no ${asked.package ? 'package' : 'module'} ${where}.` : unknownInFrontAddress());
  }

  function search() {
    const counts = countMatches(addressFields());
    const level = counts.get(currentLevel()) ? undefined : [...counts].find(([, count]) => count)?.[0];
    remember({}, fragment({ ...addressFields(), ...(level && { level }), q: searchBox.value }));
    show();
    scrollTo(0, 0);
  }

  searchBox.oninput = () => withMethodsIfAsked(search);
  table.onSort = fieldTable.onSort = (sort) => {
    remember({}, fragment({ ...addressFields(), sort }));
    show();
  };
  byId('tables').append(element('nav', { class: 'tabs', 'aria-label': 'Tables' }, ...tabs.values()), place, content, others);
  keepFolds();
  keepPlace((scope) => frontPages.get(scope) + location.hash);
  onAddress(() => {
    searchBox.value = addressFields().q ?? '';
    withMethodsIfAsked(show);
  });
}

startIndex();
