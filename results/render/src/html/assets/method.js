// @ts-check

const GRAPH_KEY = '“use rate ← 8 ✓ 10 ✗”: a test reads the value from line 8 there, and none the value from line 10.';

/** @type {Promise<string[]> | undefined} */
let loadedGraphs;

/** @param {SourceData} data */
function graphKey({ scope, scopeOfGraphs }) {
  if (scope === scopeOfGraphs) return [GRAPH_KEY];
  const hasOwn = ['flow', 'state', 'class'].includes(scope);
  const advice = hasOwn ? [element('code', {}, `ducat graph --scope ${scope}`), ' draws this scope’s. '] : [];
  return [element('b', {}, `The pairs in this graph are those of ${scopeOfGraphs} scope. `), ...advice, GRAPH_KEY];
}

/**
 * A wide graph shrinks while it stays legible, and then scrolls.
 * @param {string} picture
 */
function fitted(picture) {
  const svg = new DOMParser().parseFromString(picture, 'image/svg+xml').documentElement;
  const width = Number(svg.getAttribute('width'));
  svg.setAttribute('style', `width: clamp(${0.75 * width}px, 94vw - 60px, ${width}px); height: auto`);
  return svg;
}

/**
 * A method's graph, or why there is none.
 * @param {SourceData} data
 * @param {number} number
 */
async function graphOf(data, number) {
  if (!data.graphsFile) return ['A site of this size has no graphs. ', element('code', {}, 'ducat graph'), ' draws one.'];
  try {
    const picture = (await (loadedGraphs ??= loadPacked(data.graphsFile)))[number];
    return picture ? [element('figcaption', {}, ...graphKey(data)), fitted(picture)] : [];
  } catch {
    return [`The graph is in ${data.graphsFile}, which is missing. Write the report again.`];
  }
}

/**
 * @param {string} name
 * @param {(Node | false)[]} children
 */
function fillDialog(name, ...children) {
  const dialog = /** @type {HTMLDialogElement} */ (byId('method'));
  const close = element('button', {}, 'Close ', element('kbd', {}, 'Esc'));
  close.onclick = () => dialog.close();
  dialog.onclick = (event) => void (event.target === dialog && dialog.close());
  const title = element('div', { class: 'toolbar' }, element('h2', { id: 'method-title' }, name), close);
  dialog.replaceChildren(element('div', { tabindex: '0' }, title, ...children));
  return dialog;
}

/**
 * Opens the dialog with a method's graph, and its tests against its definitions.
 * @param {SourceData} data
 * @param {number} number
 */
async function showMethod(data, number) {
  const [name, { remarks = [] }] = [methodName(data, number), data.methods[number]];
  const figure = element('figure');
  const notices = remarks.map((remark) => element('p', { class: 'notice' }, remark));
  const dialog = fillDialog(name, ...notices, figure, testMatrix(data, number));
  figure.append(...(await graphOf(data, number)));
  dialog.showModal();
}
