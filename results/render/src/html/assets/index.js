// @ts-check

/** The front page. The address's fragment says which table is shown, and of which module and package. */
function startIndex() {
  /** @type {IndexData} */
  const data = pageData();
  const hasModules = data.modules.length > 1;
  const link = (/** @type {Record<string, string>} */ fields) => `#${new URLSearchParams(fields)}`;
  const placeOf = (/** @type {Group} */ it) => (hasModules ? `${it.module} · ${it.package}` : it.package);
  /** @type {Record<string, Group[]>} */
  const levels = {
    ...(hasModules && { modules: data.modules.map((it) => ({ ...it, href: link({ module: it.module }) })) }),
    packages: data.packages.map((it) => ({
      ...it,
      href: link({ module: it.module, package: it.package }),
      detail: hasModules ? it.module : '',
    })),
    classes: data.classes.map((it) => ({ ...it, detail: placeOf(it) })),
    methods: data.classes.flatMap((owner) =>
      (owner.methods ?? []).map((it) => ({
        ...it,
        href: `${owner.href}${it.href}`,
        detail: placeOf(owner),
        module: owner.module,
        package: owner.package,
      })),
    ),
  };
  const table = new CoverageTable(data.criteria);
  const tabs = new Map(Object.keys(levels).map((level) => [level, element('a')]));
  const scope = element('p', { class: 'scope' });

  function show() {
    const { level: asked, ...within } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    const isWithin = (/** @type {Group} */ row) =>
      (!within.module || row.module === within.module) && (!within.package || !row.package || row.package === within.package);
    const below = within.package || data.packages.length === 1 ? 'classes' : 'packages';
    const current = tabs.has(asked) ? asked : hasModules && !within.module ? 'modules' : below;
    for (const [level, tab] of tabs) {
      const count = table.matching(levels[level].filter(isWithin)).length;
      tab.replaceChildren(level, ' ', element('small', {}, String(count)));
      tab.setAttribute('href', link({ level, ...within }));
      tab.setAttribute('aria-current', String(level === current));
    }
    const place = [hasModules && within.module, within.package].filter(Boolean).join(' · ');
    scope.replaceChildren('In ', element('b', {}, place), ' ', element('a', { href: link({ level: current }) }, 'Show all'));
    scope.hidden = !place;
    table.show(levels[current].filter(isWithin));
  }

  const choices = element('nav', { class: 'tabs', 'aria-label': 'Tables' }, ...tabs.values());
  byId('tables').append(element('div', { class: 'toolbar' }, choices, table.search), scope, table.element);
  table.search.oninput = show;
  addEventListener('hashchange', show);
  shortcut('/', () => table.search.focus());
  show();
}

startIndex();
