// @ts-check

/**
 * Draws arrows along the way of each pair, as far as that is on this page. One that several share is missed if any is.
 * @param {SourceData} data
 * @param {Pair[]} pairs
 * @param {Leaving[]} leaving
 * @param {Pair} [chosen] the one that stands out
 */
function drawArrows(data, pairs, leaving, chosen) {
  const origin = byId('listing').getBoundingClientRect();
  const boxOf = (/** @type {number} */ spot) => {
    const { x, y, width, height } = byId(`s${spot}`).getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  };
  const ways = [
    ...pairs.map((pair) => ({ of: pair, spots: [data.definitions[pair.definition].spot, ...(pair.through ?? []), pair.spot] })),
    ...leaving.map((pair) => ({ of: pair, spots: [pair.spot, ...(pair.through ?? [])] })),
  ];
  const legs = ways.flatMap(({ of, spots }) => {
    const onPage = [...new Set(spots)].filter((spot) => spot !== undefined);
    // A value that comes back to its own token makes a loop.
    if (onPage.length === 1 && spots.length === 2 && spots[0] === spots[1]) onPage.push(onPage[0]);
    return onPage.slice(1).map((to, index) => ({ of, from: onPage[index], to }));
  });
  const arrows = [...groupBy(legs, (leg) => [`${leg.from} ${leg.to}`]).values()].map((same) => {
    const { of, from, to } = same.reduce((best, leg) => (rankOf(leg.of.status) < rankOf(best.of.status) ? leg : best));
    const isStrong = !chosen || same.some((it) => it.of === chosen);
    return { status: of.status, isStrong, from: boxOf(from), to: boxOf(to), spot: to, share: 0.5 };
  });
  // The heads at one spot stand side by side, and a missed arrow lies on top of the others.
  for (const arriving of groupBy(arrows, (it) => [it.spot]).values()) {
    arriving.sort((one, other) => one.from.x - other.from.x).forEach((it, index) => (it.share = (index + 0.5) / arriving.length));
  }
  arrows.sort((one, other) => rankOf(one.status) - rankOf(other.status)).reverse();
  const drawn = arrows.map(({ status, isStrong, from, to, share }) => {
    const made = arrow(from, to, share);
    made.classList.add(status, isStrong ? 'strong' : 'faint');
    return made;
  });
  byId('arrows').replaceChildren(...drawn);
}

/**
 * @param {DOMRect} from
 * @param {DOMRect} to
 * @param {number} share how far along `to` it ends
 */
function arrow(from, to, share) {
  const [fromX, toX, drop] = [from.x + from.width / 2, to.x + to.width * share, to.y - from.y];
  let points;
  if (Math.abs(drop) < 2) {
    // Over the line to the right, and under it to the left. A value that comes back to its token makes a loop.
    const [y, rise] = toX >= fromX ? [from.top, -20] : [from.bottom, 20];
    const spread = from.x === to.x ? 14 : 0;
    points = [fromX - spread / 4, y, fromX - spread, y + rise, toX + spread, y + rise, toX + spread / 4, y];
  } else {
    const [fromY, toY] = drop > 0 ? [from.bottom, to.top] : [from.top, to.bottom];
    // First along the lines and then across them, so that an arrow passes the nearer uses on their outside.
    const [reach, across] = [Math.sign(drop) * Math.min(16, Math.abs(drop) / 2), toX - fromX];
    const bow = Math.abs(across) < 40 && Math.abs(drop) > 30 ? Math.min(90, Math.abs(drop) / 2) : 0;
    const lead = Math.max(-30, Math.min(30, across / 2));
    points = [fromX, fromY, fromX - bow, bow ? fromY + reach : toY - reach / 2, toX - (bow || lead), toY - reach, toX, toY];
  }
  const [lastX, lastY, x, y] = points.slice(4);
  const angle = (Math.atan2(y - lastY, x - lastX) * 180) / Math.PI;
  const line = `M${points.slice(0, 2)}C${points.slice(2)}`;
  const group = shape('g', {});
  group.append(
    shape('path', { class: 'halo', d: line }),
    shape('path', { d: line }),
    shape('path', { class: 'head', d: 'M1 0l-9 -4.5v9z', transform: `translate(${x} ${y}) rotate(${angle})` }),
  );
  return group;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}
