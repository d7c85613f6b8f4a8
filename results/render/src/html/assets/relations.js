// @ts-check
// A relation diagram, from its packages down to one class. The address's fragment says what is shown.

/** @param {RelationsData} data */
function graphOf(data) {
  /** @type {PackageNode[]} */
  const packages = data.packages.map((name) => {
    const label = name.slice(data.prefix.length);
    return { name, label, href: fragment({ package: name }), leaving: [], entering: [], classes: [] };
  });
  /** @type {ClassNode[]} */
  const classes = data.classes.map((it) => {
    const home = packages[it.package];
    const name = qualifiedName(home.name, it.name);
    return { name, label: it.name, href: fragment({ class: name }), leaving: [], entering: [], home, page: it.page, methods: it.methods ?? [] };
  });
  for (const node of classes) node.home.classes.push(node);
  for (const [from, to, kind, covered, total] of data.links) {
    const link = { from: classes[from], to: classes[to], kind, covered, total };
    for (const place of [link.from, link.from.home]) place.leaving.push(link);
    for (const place of [link.to, link.to.home]) place.entering.push(link);
  }
  return { packages, classes };
}

function startRelations() {
  /** @type {RelationsData} */
  const data = pageData();
  const [{ packages, classes }, neighbours] = [graphOf(data), new Neighbours(data)];
  const criteria = data.hasCoverage ? ['all-relations'] : [];
  const classTable = new CoverageTable(criteria, ['Used by', 'Uses']);
  const packageTable = new CoverageTable(criteria, ['Classes', 'Used by', 'Uses']);

  /** @param {Place} place @param {(node: ClassNode) => Place} placeOf @returns {Row} */
  function rowOf(place, placeOf) {
    const others = (/** @type {ClassNode[]} */ nodes) => new Set(nodes.map(placeOf).filter((it) => it !== place)).size;
    const figures = [others(place.entering.map((it) => it.from)), others(place.leaving.map((it) => it.to))];
    return { name: place.label, href: place.href, counts: criteria.map(() => countOf(place.leaving)), figures };
  }
  const classRows = new Map(classes.map((node) => [node, rowOf(node, (it) => it)]));
  const packageRows = packages.map((node) => {
    const row = rowOf(node, (it) => it.home);
    return { ...row, name: node.name, figures: [node.classes.length, ...(row.figures ?? [])] };
  });

  /** @param {ClassNode[]} nodes @param {boolean} showsPackages */
  function tableOf(nodes, showsPackages) {
    classTable.show(nodes.map((node) => ({ .../** @type {Row} */ (classRows.get(node)), detail: showsPackages ? node.home.name : '' })));
    return classTable.element;
  }

  /** @param {(Place | string)[]} parts */
  const heading = (...parts) =>
    element('h2', {}, ...parts.map((it) => (typeof it === 'string' ? it : element('a', { href: it.href }, it.name))));

  /** @param {Record<string, string | undefined>} asked @returns {[tab: string, ...content: (HTMLElement | false)[]]} */
  function viewOf(asked) {
    const [home, from, to] = [asked.package, asked.from, asked.to].map((name) => packages.find((it) => it.name === name));
    const node = classes.find((it) => it.name === asked.class);
    const lacking = (asked.class && !node && `class ${asked.class}`) || (asked.package && !home && `package ${asked.package}`);
    const isPairUnknown = (asked.from || asked.to) && !(from && to);
    tellUnknown(lacking ? `This diagram has no ${lacking}.` : isPairUnknown ? 'This diagram lacks one of those packages.' : unknownInFrontAddress());
    if (asked.q?.trim()) return ['classes', tableOf(classes, true)];
    if (node) {
      const source = node.page ? element('p', {}, element('a', { href: sourceOf(node.page, currentScope()) }, 'Open its source')) : false;
      return ['', heading(node.home, ' / ', node.label), source, neighbours.ofClass(node), node.methods.length > 0 && statementList(node, classes)];
    }
    if (home) return ['', heading(home.name), neighbours.ofPackage(home), tableOf(home.classes, false)];
    if (from && to) return ['', heading(from, ' uses ', to), neighbours.between(from.leaving.filter((it) => it.to.home === to))];
    if (asked.level === 'packages' && packages.length > 1) {
      packageTable.show(packageRows);
      return ['packages', packageTable.element];
    }
    const asksForClasses = asked.level === 'classes' || asked.level === 'methods';
    return packages.length > 1 && !asksForClasses ? ['matrix', packageMatrix(packages, neighbours)] : ['classes', tableOf(classes, true)];
  }

  /** @param {[string, string]} page @param {string} scope */
  const sourceOf = ([file, name], scope) => sourceAddress(file, scope) + fragment({ class: name });

  /** A package or a class has totals of its own. @param {Record<string, string | undefined>} asked */
  function showTotalsOf(asked) {
    const place = classes.find((it) => it.name === asked.class) ?? packages.find((it) => it.name === asked.package);
    if (place && data.hasCoverage) showTotals(criteria, [countOf(place.leaving)], `${'home' in place ? 'Class' : 'Package'} ${place.name}`);
    else byId('totals').replaceChildren(...totalsOfAll);
  }

  const totalsOfAll = [...byId('totals').children];
  const counts = Object.entries({ ...(packages.length > 1 && { matrix: '', packages: packages.length }), classes: classes.length });
  const tabs = new Map(counts.map(([level, count]) => [level, element('a', { href: fragment({ level }) }, level, ' ', element('small', {}, String(count)))]));
  const [content, others] = [element('div'), element('div')];
  function show() {
    const asked = addressFields();
    for (const table of [classTable, packageTable]) table.sortBy(asked.sort);
    const [current, ...parts] = viewOf(asked);
    for (const [level, tab] of tabs) tab.setAttribute('aria-current', String(level === current));
    content.replaceChildren(element('div', {}, ...parts));
    showTotalsOf(asked.q?.trim() ? {} : asked);
    showOtherMatches(others, ['class']);
  }

  byId('relations').append(element('nav', { class: 'tabs', 'aria-label': 'Views' }, ...tabs.values()), content, others);
  searchBox.oninput = () => {
    remember({}, fragment({ ...addressFields(), q: searchBox.value }));
    show();
  };
  classTable.onSort = packageTable.onSort = (sort) => remember({}, fragment({ ...addressFields(), sort }));
  keepPlace((scope) => {
    const { class: name, from, to, ...shared } = addressFields();
    const node = classes.find((it) => it.name === name);
    if (scope === currentScope()) return location.href;
    if (node?.page && !shared.q) return sourceOf(node.page, scope);
    return frontPages.get(scope) + fragment({ package: node?.home.name ?? from, ...shared });
  });
  onAddress(() => {
    searchBox.value = addressFields().q ?? '';
    show();
    if (!history.state) scrollTo(0, 0);
    remember({});
  });
}

startRelations();
