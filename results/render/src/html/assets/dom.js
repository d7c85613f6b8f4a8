// @ts-check
'use strict';

/**
 * Makes an element. A string among its children stays text.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string | false | undefined)[]} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @param {string} id of an element that the page is known to have */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

function pageData() {
  return JSON.parse(byId('data').textContent ?? '');
}

/** A page on disk may load a script, but not a JSON file. @param {string} src */
function loadScript(src) {
  return new Promise((onload, onerror) => document.head.append(Object.assign(element('script', { src }), { onload, onerror })));
}

/** The value of a script that holds deflated JSON. @param {string} src */
async function loadPacked(src) {
  await loadScript(src);
  return unpack(ducatPacked);
}

function packedPageData() {
  return unpack(byId('data').textContent ?? '');
}

/** @param {string} packed */
function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).json();
}

/** @param {string} home a package, which is in brackets if it has no name @param {string} name */
function qualifiedName(home, name) {
  return home.startsWith('(') ? name : `${home}.${name}`;
}

/**
 * Fills `parent` with the first items, and gives a button that adds more while there are any.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {number} first how many to show at first
 * @param {(item: T) => Node} render
 */
function paged(parent, items, first, render) {
  const more = element('button', { class: 'more' });
  let shown = 0;
  const show = (/** @type {number} */ count) => {
    parent.append(...items.slice(shown, (shown += count)).map(render));
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
  };
  more.onclick = () => show(200);
  parent.replaceChildren();
  show(first);
  return more;
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K[]} keysOf
 */
function groupBy(items, keysOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) (groups.get(key) ?? groups.set(key, []).get(key))?.push(item);
  }
  return groups;
}

/**
 * Calls `action` when `key` is pressed anywhere but in a text field or a dialog.
 * @param {string} key
 * @param {() => void} action
 */
function shortcut(key, action) {
  addEventListener('keydown', (event) => {
    const isElsewhere = (event.target instanceof HTMLInputElement && event.target.type === 'search') || document.querySelector('dialog[open]');
    if (event.key !== key || isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
