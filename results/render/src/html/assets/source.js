// @ts-check

/**
 * The uses that miss a pair, and the gutters of the other lines that miss a branch, from the top down.
 * @param {SourceData} data
 */
function findGaps(data) {
  const uses = new Set(data.pairs.filter((pair) => pair.status === 'missed').map((pair) => `s${pair.spot}`));
  return [...document.querySelectorAll('.line:has(.spot.missed, .branch)')].flatMap((line) => {
    const missed = [...line.querySelectorAll('.spot')].filter((spot) => uses.has(spot.id));
    return /** @type {HTMLElement[]} */ (missed.length || !line.querySelector('.branch') ? missed : [line.firstElementChild]);
  });
}

/**
 * The ids of a pair's definition, its copies and its use.
 * @param {SourceData} data
 * @param {Pair} pair
 */
function spotsOf(data, pair) {
  return [...new Set([data.definitions[pair.definition].spot, ...(pair.through ?? []), pair.spot])].map((spot) => `s${spot}`);
}

/** A source page. What is pointed at or focused is explained, unless a click has pinned something else. */
function startSource() {
  /** @type {SourceData} */
  const data = pageData();
  const [listing, panel, explanation] = ['listing', 'panel', 'explanation'].map(byId);
  const legend = [...explanation.children];
  const pairsAt = groupBy(data.pairs, (pair) => spotsOf(data, pair));
  const used = new Set(data.pairs.map((pair) => pair.definition));
  const unusedAt = groupBy(data.definitions.filter((_, index) => !used.has(index)), (it) => [`s${it.spot}`]);
  const leavingAt = groupBy(data.leaving ?? [], (it) => [it.spot, ...(it.through ?? [])].map((spot) => `s${spot}`));
  const gaps = findGaps(data);
  /** @type {HTMLElement | undefined} */
  let current;
  let [isPinned, hoverTimer, redraw] = [false, 0, () => {}];

  /**
   * @param {HTMLElement | undefined} target a spot or a gutter
   * @param {boolean} pins
   * @param {Pair} [first] the pair to show in full
   */
  function select(target, pins, first) {
    clearTimeout(hoverTimer);
    listing.querySelectorAll('.current, .related').forEach((it) => it.classList.remove('current', 'related'));
    [current, isPinned] = [target, pins];
    const rank = (/** @type {Pair} */ pair) => (pair === first ? 0 : pair.status === 'missed' ? 1 : pair.status === 'covered' ? 2 : 3);
    const pairs = [...(pairsAt.get(target?.id ?? '') ?? [])].sort((one, other) => rank(one) - rank(other));
    const leaving = leavingAt.get(target?.id ?? '') ?? [];
    const choose = (/** @type {Pair | undefined} */ pair, isPicked = true) => {
      notePath(data, pair);
      redraw = () => drawArrows(data, pairs, leaving, isPicked ? pair : undefined);
      redraw();
    };
    for (const spot of pairs.flatMap((pair) => spotsOf(data, pair))) document.getElementById(spot)?.classList.add('related');
    target?.classList.add('current');
    if (!target) explanation.replaceChildren(...legend);
    else if (target.dataset.line) explanation.replaceChildren(...explainLine(data, target.dataset.line));
    else explanation.replaceChildren(...explainSpot(data, pairs, unusedAt.get(target.id) ?? [], leaving, choose));
    choose(pairs[0], false);
    const position = target ? gaps.indexOf(target) + 1 : 0;
    byId('position').textContent = position ? `${position} of ${gaps.length}` : `${gaps.length} ${gaps.length === 1 ? 'gap' : 'gaps'}`;
  }

  /** @param {Event} event */
  function targetOf({ target }) {
    return /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest('.spot, .gutter[role]'));
  }

  /**
   * @param {HTMLElement} target
   * @param {Pair} [pair]
   */
  function visit(target, pair) {
    target.scrollIntoView({ block: 'center', inline: 'nearest' });
    target.focus({ preventScroll: true });
    select(target, true, pair);
  }

  /** @param {1 | -1} direction */
  function visitGap(direction) {
    const [from, ordered] = [current ?? document.activeElement, direction > 0 ? gaps : [...gaps].reverse()];
    const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const isBeyond = (/** @type {HTMLElement} */ gap) => from && from.compareDocumentPosition(gap) & side;
    const position = current ? ordered.indexOf(current) : -1;
    const next = (position >= 0 ? ordered[position + 1] : ordered.find(isBeyond)) ?? ordered[0];
    if (next) visit(next);
  }

  function followAddress() {
    const pair = data.pairs.find((it) => location.hash === `#pair-${it.id}`);
    if (pair) visit(byId(`s${pair.spot}`), pair);
    else if (/^#m\d+$/.test(location.hash)) {
      select(undefined, false);
      const button = document.getElementById(location.hash.slice(1));
      button?.focus({ preventScroll: true });
      button?.parentElement?.scrollIntoView();
      byId('code').scrollLeft = 0;
    }
  }

  // The pause lets the pointer cross other variables on its way to the panel.
  listing.onmouseover = (event) => {
    const target = targetOf(event);
    clearTimeout(hoverTimer);
    if (target && target !== current && !isPinned) hoverTimer = setTimeout(() => select(target, false), 70);
  };
  listing.onmouseleave = () => clearTimeout(hoverTimer);
  listing.addEventListener('focusin', (event) => {
    const target = targetOf(event);
    if (target && target !== current) select(target, true);
  });
  listing.onclick = (event) => {
    const { method } = /** @type {HTMLElement} */ (event.target).dataset;
    if (method) showMethod(data, Number(method));
    else select(targetOf(event) ?? undefined, Boolean(targetOf(event)));
  };
  listing.onkeydown = (event) => {
    if (!targetOf(event) || !['Enter', ' '].includes(event.key)) return;
    event.preventDefault();
    (explanation.querySelector('summary') ?? panel).focus();
  };
  panel.onclick = () => void (isPinned = Boolean(current));
  shortcut('Escape', () => (current && panel.contains(document.activeElement) ? current.focus() : select(undefined, false)));
  shortcut('n', (byId('next').onclick = () => visitGap(1)));
  shortcut('p', (byId('previous').onclick = () => visitGap(-1)));
  addEventListener('resize', () => redraw());
  addEventListener('hashchange', followAddress);

  const table = new CoverageTable(data.criteria);
  table.show(data.methods);
  byId('methods').append(table.search, table.element);
  if (data.fields) byId('fields').append(element('div', {}, ...data.fields.map(fieldButton)));
  shortcut('/', () => {
    byId('methods').setAttribute('open', '');
    table.search.focus();
  });
  select(undefined, false);
  followAddress();
}

startSource();
