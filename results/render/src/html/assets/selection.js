// @ts-check

/**
 * The ids of a pair's definition, its copies and its use.
 * @param {SourceData} data
 * @param {Pair} pair
 */
function spotsOf(data, pair) {
  return [...new Set([data.definitions[pair.definition].spot, ...(pair.through ?? []), pair.spot])].map((spot) => `s${spot}`);
}

/**
 * The uses that miss a pair, and the gutters of the other lines that miss something, from the top down.
 * @param {SourceData} data
 */
function findGaps(data) {
  const uses = new Set(data.pairs.filter((pair) => pair.status === 'missed').map((pair) => `s${pair.spot}`));
  return [...document.querySelectorAll('#listing .line:has(.spot.missed, .branch)')].flatMap((line) => {
    const missed = [...line.querySelectorAll('.spot')].filter((spot) => uses.has(spot.id));
    return /** @type {HTMLElement[]} */ (missed.length || !line.querySelector('.branch') ? missed : [line.firstElementChild]);
  });
}

/**
 * The address of a spot or a gutter in any scope, as in `#L20:13`.
 * @param {HTMLElement} target
 */
function placeOf(target) {
  const line = target.closest('.line')?.id;
  return line ? `#${line}${target.dataset.column ? `:${target.dataset.column}` : ''}` : '';
}

/** The spot or the gutter that the panel explains. It is what is pointed at, unless a click has pinned something else. */
class SourceSelection {
  /** @param {SourceData} data */
  constructor(data) {
    const used = new Set(data.pairs.map((pair) => pair.definition));
    this.data = data;
    this.pairsAt = groupBy(data.pairs, (pair) => spotsOf(data, pair));
    this.unusedAt = groupBy(data.definitions.filter((_, index) => !used.has(index)), (it) => [`s${it.spot}`]);
    this.leavingAt = groupBy(data.leaving ?? [], (it) => [it.spot, ...(it.through ?? [])].map((spot) => `s${spot}`));
    this.gaps = findGaps(data);
    /** @type {HTMLElement | undefined} */
    this.current = undefined;
    /** @type {Pair | undefined} the one that is shown in full */
    this.pair = undefined;
    this.isPinned = false;
    this.redraw = () => {};
  }

  /**
   * @param {HTMLElement | undefined} target
   * @param {Pair} [first] the pair to show in full
   */
  show(target, first) {
    const { data, gaps } = this;
    byId('listing').querySelectorAll('.current, .related').forEach((it) => it.classList.remove('current', 'related'));
    [this.current, this.isPinned] = [target, false];
    const rank = (/** @type {Pair} */ pair) => (pair === first ? -1 : rankOf(pair.status));
    const pairs = [...(this.pairsAt.get(target?.id ?? '') ?? [])].sort((one, other) => rank(one) - rank(other));
    const leaving = this.leavingAt.get(target?.id ?? '') ?? [];
    const choose = (/** @type {Pair | undefined} */ pair, isPicked = true) => {
      this.pair = pair;
      this.redraw = () => {
        notePath(data, pair);
        drawArrows(data, pairs, leaving, isPicked ? pair : undefined);
      };
      this.redraw();
      if (isPicked) this.pin();
    };
    for (const spot of pairs.flatMap((pair) => spotsOf(data, pair))) document.getElementById(spot)?.classList.add('related');
    target?.classList.add('current');
    if (!target) byId('explanation').replaceChildren(...legend(data));
    else if (target.dataset.line) byId('explanation').replaceChildren(...explainLine(data, target.dataset.line));
    else byId('explanation').replaceChildren(...explainSpot(data, pairs, this.unusedAt.get(target.id) ?? [], leaving, choose));
    byId('panel').scrollTop = 0;
    choose(pairs[0], false);
    const position = target ? gaps.indexOf(target) + 1 : 0;
    byId('position').textContent = position ? `${position} of ${gaps.length}` : `${gaps.length} ${gaps.length === 1 ? 'gap' : 'gaps'}`;
  }

  /** Keeps what is shown, and gives the address for it. A pair's address does not say at which of its spots it was opened. */
  pin() {
    this.isPinned = Boolean(this.current);
    remember({ spot: this.current?.id }, this.pair ? `#pair-${this.pair.id}` : this.current ? placeOf(this.current) : '');
  }

  /** @param {HTMLElement | undefined} target */
  pick(target) {
    this.show(target);
    this.pin();
  }

  /**
   * Scrolls to a target, as little to the side as will do, and shows it.
   * @param {HTMLElement} target
   * @param {Pair} [pair]
   */
  visit(target, pair) {
    byId('code').scrollLeft = 0;
    target.scrollIntoView({ block: 'center', inline: 'nearest' });
    this.show(target, pair);
    target.focus({ preventScroll: true });
    this.pin();
  }

  /** @param {1 | -1} direction */
  visitGap(direction) {
    const { current, gaps } = this;
    const [from, ordered] = [current ?? document.activeElement, direction > 0 ? gaps : [...gaps].reverse()];
    const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const isBeyond = (/** @type {HTMLElement} */ gap) => from && from.compareDocumentPosition(gap) & side;
    const position = current ? ordered.indexOf(current) : -1;
    const next = (position >= 0 ? ordered[position + 1] : ordered.find(isBeyond)) ?? ordered[0];
    if (next) this.visit(next);
  }

  /** Follows the pointer and the keyboard. */
  listen() {
    const [listing, panel] = ['listing', 'panel'].map(byId);
    const targetOf = (/** @type {Event} */ { target }) =>
      /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest('.spot, .gutter[role]')) ?? undefined;
    let hoverTimer = 0;
    // The pause lets the pointer cross other variables on its way to the panel.
    listing.onmouseover = (event) => {
      const target = targetOf(event);
      clearTimeout(hoverTimer);
      if (target && target !== this.current) hoverTimer = setTimeout(() => this.isPinned || this.show(target), 70);
    };
    listing.onmouseleave = () => clearTimeout(hoverTimer);
    listing.addEventListener('focusin', (event) => {
      const target = targetOf(event);
      if (target && target !== this.current) this.pick(target);
    });
    listing.onclick = (event) => {
      const { method } = /** @type {HTMLElement} */ (event.target).dataset;
      if (method) showMethod(this.data, Number(method));
      else this.pick(targetOf(event));
    };
    listing.onkeydown = (event) => {
      if (!targetOf(event) || !['Enter', ' '].includes(event.key)) return;
      event.preventDefault();
      (panel.querySelector('summary') ?? panel).focus();
    };
    // Before a link in the panel is followed, so that Back returns to what had the link.
    panel.addEventListener('click', () => this.current && this.pin(), { capture: true });
    shortcut('Escape', () => (this.current && panel.contains(document.activeElement) ? this.current.focus() : this.pick(undefined)));
    shortcut('n', (byId('next').onclick = () => this.visitGap(1)));
    shortcut('p', (byId('previous').onclick = () => this.visitGap(-1)));
    addEventListener('resize', () => this.redraw());
    // Arrows pass under the line numbers, which stay in place.
    byId('code').onscroll = () => byId('arrows').style.setProperty('--scrolled', `${byId('code').scrollLeft}px`);
  }
}
