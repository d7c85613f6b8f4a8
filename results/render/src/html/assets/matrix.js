// @ts-check

/**
 * Which packages use which. Unlike boxes and arrows, a matrix has room for every edge.
 * @param {PackageNode[]} packages
 * @param {Neighbours} neighbours
 */
function packageMatrix(packages, neighbours) {
  const columns = new Map(packages.map((it, index) => [it, index]));
  const isRoomy = packages.length <= 30;
  const { hasCoverage } = neighbours.data;
  const heads = packages.map((it) => element('a', { href: it.href, title: it.name }, it.label));
  const rows = packages.map((home, row) => {
    const cells = [...groupBy(home.leaving, (link) => [link.to.home])].map(([other, links]) => {
      const [[covered, total], column] = [countOf(links), columns.get(other) ?? 0];
      const amount = hasCoverage && total ? total - covered || total : links.length;
      const words = hasCoverage && total ? `${covered} of ${plural(total, 'edge')} covered` : plural(links.length, 'edge');
      const title = `${home.label} uses ${other.label}: ${words}`;
      const style = `--column:${column};--weight:${Math.min(100, 22 + 26 * Math.log10(amount)).toFixed()}%`;
      const status = neighbours.statusOf(links);
      const attributes = { class: `cell ${status}`, href: hrefBetween(links[0]), title, 'aria-label': title, style };
      const figure = !hasCoverage || status === 'missed' ? String(amount) : status && '✓';
      const cell = element('a', attributes, isRoomy ? figure : status === 'covered' && '✓');
      cell.onmouseenter = cell.onmouseleave = (event) => heads[column].classList.toggle('pointed', event.type === 'mouseenter');
      return cell;
    });
    const name = element('a', { class: 'name', href: home.href, title: home.name }, home.label);
    return element('div', { class: 'line' }, name, element('div', { class: 'cells', style: `--own:${row}` }, ...cells));
  });
  const meaning = hasCoverage ? 'Orange has missed edges, the more the stronger. ✓ has none, and grey has no statements.' : 'The more edges between their classes, the stronger the colour.';
  return element(
    'div',
    {},
    element('p', { class: 'hint' }, `The package of a row uses that of a column. ${meaning}`),
    element(
      'div',
      { class: `matrix ${isRoomy ? 'roomy' : ''} ${hasCoverage ? 'measured' : ''}`, style: `--count:${packages.length}` },
      element('div', { class: 'line' }, element('span'), element('div', { class: 'heads' }, ...heads)),
      ...rows,
    ),
  );
}
