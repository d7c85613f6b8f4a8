// @ts-check
// What a reader has chosen is in the address or in its entry of the history, so that a link, Back and Reload restore it.

/** @param {Record<string, string | undefined>} fields those that are empty are left out */
function fragment(fields) {
  return `#${new URLSearchParams(/** @type {string[][]} */ (Object.entries(fields).filter(([, value]) => value)))}`;
}

/** @returns {Record<string, string | undefined>} */
function addressFields() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/**
 * Changes the current entry of the history, and adds none.
 * @param {Record<string, unknown>} state is added to what the entry has
 * @param {string} hash
 */
function remember(state, hash = location.hash) {
  try {
    history.replaceState({ ...history.state, ...state }, '', hash.length > 1 ? hash : location.pathname + location.search);
  } catch {
    // Safari refuses more than a hundred changes in ten seconds, as when a key is held down.
  }
}

/** Opens and closes each `details` with an id as the reader has left it. */
function keepFolds() {
  for (const fold of /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll('details[id]'))) {
    fold.open = history.state?.folds?.[fold.id] ?? fold.open;
    // The event `toggle` would come too late for a link that is followed at once.
    fold.querySelector('summary')?.addEventListener('click', ({ target }) => {
      if (!(/** @type {Element} */ (target).closest('a'))) remember({ folds: { ...history.state?.folds, [fold.id]: !fold.open } });
    });
  }
}

/** @param {string | false | undefined} sentence what the address asks for in vain, if anything */
function tellUnknown(sentence) {
  document.getElementById('unknown')?.remove();
  if (!sentence) return;
  const advice = ' The link may be from another report, or the code has changed.';
  document.querySelector('main')?.prepend(element('p', { id: 'unknown', class: 'notice', role: 'alert' }, sentence + advice));
  scrollTo(0, 0);
}

/** What the address of a front page has that none knows. The front pages of all scopes take each other's addresses. */
function unknownInFrontAddress() {
  const { level = 'classes', ...others } = addressFields();
  const isKnown = Object.keys(others).every((key) => ['module', 'package', 'class', 'from', 'to', 'q', 'sort'].includes(key));
  const levels = ['fields', 'matrix', 'modules', 'packages', 'classes', 'methods'];
  return !(isKnown && levels.includes(level)) && !document.getElementById(location.hash.slice(1)) && `This page has no “${location.hash.slice(1)}”.`;
}

/** @param {() => void} follow is called now, and whenever a link or the history leads to a place on this page */
function onAddress(follow) {
  addEventListener('hashchange', follow);
  addEventListener('click', (event) => {
    const link = /** @type {Element} */ (event.target).closest('a');
    if (link?.href !== location.href || !location.hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // The browser would tell of no change.
    event.preventDefault();
    follow();
  });
  follow();
}
