// @ts-check
// The one search. It filters the tables of a front page, and on any page finds all that the site has a name for.

const searchBox = /** @type {HTMLInputElement} */ (
  element('input', { type: 'search', placeholder: 'Search  ( / )', autocomplete: 'off', 'aria-label': 'Search', 'aria-keyshortcuts': '/' })
);
byId('bar').append(searchBox);
shortcut('/', () => searchBox.select());

/** Tells whether something has each word of the search. */
function searchFilter() {
  const words = searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {{name: string, detail?: string, note?: string}} */ { name, detail = '', note = '' }) => {
    const text = words.length ? `${detail}.${name} ${note}`.toLowerCase() : '';
    return words.every((word) => text.includes(word));
  };
}

/** @type {Promise<Names> | undefined} */
let loadedNames;

function loadNames() {
  return (loadedNames ??= 'ducatNames' in window ? Promise.resolve(ducatNames) : loadScript(`${pathToParts}names.js`).then(() => ducatNames));
}

/**
 * Where each package is, as in "core · shop", or "shop" if there is only one module.
 * @param {Names} names
 */
function packagePlaces({ packages }) {
  const hasModules = new Set(packages.map(([module]) => module)).size > 1;
  return packages.map(([module, name]) => (hasModules ? `${module} · ${name}` : name));
}

/**
 * @param {Names} names
 * @param {string[][]} methods of each class
 * @returns {Found[]}
 */
function everyName(names, methods) {
  const [scope, places] = [currentScope(), packagePlaces(names)];
  const packages = names.packages.map(([module, name], number) => {
    const link = () => frontPages.get(scope) + fragment({ module, package: name });
    return { kind: 'package', name, detail: places[number] === name ? '' : module, link };
  });
  const members = names.classes.flatMap(({ name, package: number, stem }, index) => {
    /** @param {'class' | 'method'} kind @param {string} name */
    const member = (kind, name) => ({ kind, name, detail: places[number], stem, link: () => sourceAddress(`${stem}.html`, scope) + fragment({ [kind]: name }) });
    return [member('class', name), ...methods[index].map((method) => member('method', `${name}.${method}`))];
  });
  const pages = names.pages.map(([kind, name, file]) => ({ kind, name, link: () => pathToParts + file }));
  return [...packages, ...members, ...pages];
}

/** @type {Promise<Found[]> | undefined} */
let findable;

/**
 * What matches the search: first what is on this page, then methods last, and short names first.
 * @param {string[]} skippedKinds
 */
async function find(skippedKinds = []) {
  if (!scopeLinks.length || !searchBox.value.trim()) return [];
  findable ??= Promise.all([loadNames(), loadPacked(`${pathToParts}method-names.js`)]).then((loaded) => everyName(...loaded));
  const all = await findable;
  const matches = searchFilter();
  const isElsewhere = (/** @type {Found} */ it) => Number(!location.pathname.endsWith(`/${it.stem}.html`));
  return all
    .filter((it) => !skippedKinds.includes(it.kind) && matches(it))
    .sort((one, other) => isElsewhere(one) - isElsewhere(other) || Number(one.kind === 'method') - Number(other.kind === 'method') || one.name.length - other.name.length);
}

/** @param {Found[]} found */
function foundList(found) {
  const list = element('ul', { class: 'found' });
  const item = (/** @type {Found} */ { kind, name, detail, link }) =>
    element('li', {}, element('a', { href: link() }, name), element('span', { class: 'tag' }, kind), detail && element('small', {}, detail));
  return [list, paged(list, found, 20, item)];
}

/**
 * Lists the matches that the tables of a front page have no rows for.
 * @param {HTMLElement} parent
 * @param {string[]} kindsInTables
 */
async function showOtherMatches(parent, kindsInTables) {
  const found = await find(kindsInTables);
  parent.replaceChildren(...(found.length ? [element('h3', {}, 'On other pages'), ...foundList(found)] : []));
}

/** For a page without tables: the matches drop down from the bar. */
function searchInDropdown() {
  const results = element('div', { id: 'results', hidden: '' });
  const show = async () => {
    const found = await find();
    results.replaceChildren(...(found.length ? foundList(found) : [element('p', { role: 'status' }, 'Nothing matches.')]));
    results.hidden = !searchBox.value.trim();
  };
  byId('bar').append(results);
  searchBox.oninput = searchBox.onfocus = show;
  byId('bar').onkeydown = (event) => {
    const stops = [searchBox, ...results.querySelectorAll('a')];
    const position = stops.findIndex((stop) => stop === document.activeElement);
    if (position < 0) return;
    if (event.key === 'ArrowDown') stops[position + 1]?.focus();
    else if (event.key === 'ArrowUp') stops[position - 1]?.focus();
    else if (event.key === 'Enter' && position === 0) stops[1]?.click();
    else if (event.key === 'Escape') close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  function close() {
    if (byId('bar').contains(document.activeElement)) /** @type {HTMLElement} */ (document.activeElement).blur();
    results.hidden = true;
  }
  addEventListener('click', ({ target }) => {
    if (!results.hidden && !(/** @type {Element} */ (target).closest('#bar input, #results button'))) close();
  });
}
