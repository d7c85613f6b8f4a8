// @ts-check
// The switch between scopes, and the totals in the header. A diagram that is a page by itself has no scopes.

const scopeLinks = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll('#scopes a')]);
const frontPages = new Map(scopeLinks.map((link) => [link.text, link.getAttribute('href') ?? '']));
const pathToParts = byId('bar').dataset.parts ?? '';

/** That of the page, or for a page without one, that in which the site opens. */
function currentScope() {
  return scopeLinks.find((link) => link.hasAttribute('aria-current'))?.text ?? byId('bar').dataset.opening ?? '';
}

/**
 * @param {string} file of a source's page
 * @param {string} scope
 */
function sourceAddress(file, scope = currentScope()) {
  return `${pathToParts}${file}${scope === 'method' ? '' : `?scope=${scope}`}`;
}

/** @param {(scope: string) => string} addressIn gives the reader's present place in a scope */
function keepPlace(addressIn) {
  for (const link of scopeLinks) {
    for (const type of ['pointerover', 'pointerdown', 'focus', 'click']) {
      link.addEventListener(type, () => link.setAttribute('href', addressIn(link.text)));
    }
  }
}

/** @param {string} scope for a page that was written in another */
function nameScope(scope) {
  document.title = document.title.replace(` · ${currentScope()} scope · `, ` · ${scope} scope · `);
  for (const link of scopeLinks) {
    link.removeAttribute('aria-current');
    if (link.text !== scope) continue;
    link.setAttribute('aria-current', 'page');
    byId('about').textContent = link.title;
  }
  for (const crumb of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll('header nav a'))) {
    crumb.setAttribute('href', frontPages.get(scope) + crumb.hash);
  }
}

/** @param {Count} count */
function percentOf([covered, total]) {
  return `${Math.floor((100 * covered) / total)}%`;
}

/** @param {Count} count */
function barOf(count) {
  return element('span', { class: 'bar' }, element('span', { style: `width:${percentOf(count)}` }));
}

/**
 * @param {string[]} criteria
 * @param {Count[]} counts
 */
function figuresOf(criteria, counts) {
  const figure = (/** @type {Count} */ count, /** @type {number} */ index) => {
    const parts = count[1] ? [element('b', {}, percentOf(count)), ' ', element('small', {}, count.join('/')), barOf(count)] : [element('b', {}, '–')];
    return element('div', {}, element('dt', {}, criteria[index]), element('dd', {}, ...parts));
  };
  return element('dl', { class: 'figures' }, ...counts.map(figure));
}

/**
 * @param {string[]} criteria
 * @param {Count[]} counts
 * @param {string} caption what they are the totals of, unless the heading says so
 */
function showTotals(criteria, counts, caption) {
  byId('totals').replaceChildren(...(caption ? [element('p', { class: 'caption' }, caption)] : []), figuresOf(criteria, counts));
}
