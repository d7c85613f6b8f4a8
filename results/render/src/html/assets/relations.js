// @ts-check
// A relation diagram, from its packages down to one class. The address's fragment says what is shown.

/** @param {Record<string, string>} fields */
const fragment = (fields) => `#${new URLSearchParams(fields)}`;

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
    const name = home.name.startsWith('(') ? it.name : `${home.name}.${it.name}`;
    return { name, label: it.name, href: fragment({ class: name }), leaving: [], entering: [], home, methods: it.methods ?? [] };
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

  /** @param {Record<string, string>} asked @returns {[tab: string, ...content: (HTMLElement | false)[]]} */
  function viewOf(asked) {
    const [home, from, to] = [asked.package, asked.from, asked.to].map((name) => packages.find((it) => it.name === name));
    const node = classes.find((it) => it.name === asked.class);
    if (classTable.search.value.trim() || asked.view === 'classes') return ['classes', tableOf(classes, true)];
    if (node) {
      return ['', heading(node.home, ' / ', node.label), neighbours.ofClass(node), node.methods.length > 0 && statementList(node, classes)];
    }
    if (home) return ['', heading(home.name), neighbours.ofPackage(home), tableOf(home.classes, false)];
    if (from && to) return ['', heading(from, ' uses ', to), neighbours.between(from.leaving.filter((it) => it.to.home === to))];
    if (asked.view === 'packages') return ['packages', packageTable.element];
    return packages.length > 1 ? ['matrix', packageMatrix(packages, neighbours)] : ['classes', tableOf(classes, true)];
  }

  const counts = Object.entries({ ...(packages.length > 1 && { matrix: '', packages: packages.length }), classes: classes.length });
  const tabs = new Map(counts.map(([view, count]) => [view, element('a', { href: fragment({ view }) }, view, ' ', element('small', {}, String(count)))]));
  const content = element('div');
  function show() {
    const [current, ...parts] = viewOf(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    for (const [view, tab] of tabs) tab.setAttribute('aria-current', String(view === current));
    content.replaceChildren(element('div', {}, ...parts));
  }
  function arrive() {
    classTable.search.value = '';
    show();
    scrollTo(0, 0);
  }

  const choices = element('nav', { class: 'tabs', 'aria-label': 'Views' }, ...tabs.values());
  byId('relations').append(element('div', { class: 'toolbar' }, choices, classTable.search), content);
  packageTable.show(packageRows);
  classTable.search.setAttribute('placeholder', 'Find a class  ( / )');
  classTable.search.oninput = show;
  addEventListener('hashchange', arrive);
  // A link to where the reader was before the search changes no address.
  addEventListener('click', ({ target }) => target instanceof Element && target.closest('a')?.hash === location.hash && arrive());
  shortcut('/', () => classTable.search.focus());
  show();
}

startRelations();
