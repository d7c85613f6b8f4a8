// @ts-check
// A class or a package between those that use it and those that it uses. Each has a row, so no arrows cross.

const SHOWN_ROWS = 14;
const VERBS = { inheritance: 'inherits', aggregation: 'creates', association: 'uses' };

/** @param {number} count @param {string} noun */
function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/** @param {Link[]} links @returns {[covered: number, total: number]} */
function countOf(links) {
  return [links.reduce((sum, it) => sum + it.covered, 0), links.reduce((sum, it) => sum + it.total, 0)];
}

class Neighbours {
  /** @param {RelationsData} data */
  constructor(data) {
    this.data = data;
  }

  /** @param {Link[]} links */
  statusOf(links) {
    const [covered, total] = countOf(links);
    return !this.data.hasCoverage || !total ? '' : covered < total ? 'missed' : 'covered';
  }

  /** What the statements of some links add to their label. @param {Link[]} links */
  tally(links) {
    const [covered, total] = countOf(links);
    return !total ? '' : this.data.hasCoverage ? ` ${covered}/${total}` : ` ×${total}`;
  }

  /** @param {Kind} kind @param {string} label @param {string} status */
  arrow(kind, label, status) {
    const parts = [element('i', { class: 'shaft' }), element('small', {}, label), element('i', { class: 'shaft' })];
    return element('span', { class: `arrow ${kind} ${status}` }, ...parts);
  }

  /** One for each kind. @param {Link[]} links between two classes */
  arrows(links) {
    const arrows = links.map((it) => this.arrow(it.kind, VERBS[it.kind] + this.tally([it]), this.statusOf([it])));
    return element('span', { class: 'arrows' }, ...arrows);
  }

  /** @param {ClassNode} node */
  ofClass(node) {
    const side = (/** @type {Link[]} */ links, /** @type {'from' | 'to'} */ end) => {
      const others = links.filter((link) => link[end] !== node);
      const packages = [...groupBy(others, (link) => [link[end].home])];
      packages.sort(([one, ones], [other, others]) => +(other === node.home) - +(one === node.home) || others.length - ones.length);
      const count = new Set(others.map((link) => link[end])).size;
      const rows = packages.map(([home, links], index) => this.group(home, links, end, count <= 2 * SHOWN_ROWS, index === 0));
      return { title: plural(count, 'class'), rows };
    };
    const own = node.leaving.filter((link) => link.to === node).map((it) => `${VERBS[it.kind]} itself${this.tally([it])}`);
    return this.picture(node.label, own, side(node.entering, 'from'), side(node.leaving, 'to'));
  }

  /**
   * The neighbours in one package, folded into one row if there are many.
   * @param {PackageNode} home
   * @param {Link[]} links
   * @param {'from' | 'to'} end
   * @param {boolean} areFew
   * @param {boolean} isFirst
   */
  group(home, links, end, areFew, isFirst) {
    const classes = [...groupBy(links, (link) => [link[end]])];
    const tally = this.data.hasCoverage ? this.tally(links) : '';
    const folded = this.arrow('association', plural(classes.length, 'class') + tally, this.statusOf(links));
    const summary = element('summary', { class: 'row' }, element('span', { class: 'fold' }, home.label), element('span', { class: 'arrows' }, folded));
    const rows = classes.map(([other, links]) => element('div', { class: 'row' }, boxOf(other), this.arrows(links)));
    const isOpen = areFew || (isFirst && classes.length <= SHOWN_ROWS / 2);
    return element('details', isOpen ? { open: '' } : {}, summary, ...rows);
  }

  /** @param {PackageNode} node */
  ofPackage(node) {
    const side = (/** @type {Link[]} */ links, /** @type {'from' | 'to'} */ end) => {
      const packages = [...groupBy(links, (link) => (link[end].home === node ? [] : [link[end].home]))];
      const rows = packages
        .sort(([, ones], [, others]) => others.length - ones.length)
        .map(([other, links]) => {
          const label = this.data.hasCoverage && this.tally(links) ? `uses${this.tally(links)}` : plural(links.length, 'edge');
          const arrow = this.arrow('association', label, this.statusOf(links));
          return element('div', { class: 'row' }, boxOf(other), element('a', { class: 'arrows', href: hrefBetween(links[0]) }, arrow));
        });
      return { title: plural(rows.length, 'package'), rows };
    };
    return this.picture(node.label, [plural(node.classes.length, 'class')], side(node.entering, 'from'), side(node.leaving, 'to'));
  }

  /** The classes of one package that use those of another. @param {Link[]} links */
  between(links) {
    const pairs = [...groupBy(links, (link) => [`${link.from.name} ${link.to.name}`]).values()];
    const list = element('div', { class: 'between' });
    const row = (/** @type {Link[]} */ pair) => element('div', { class: 'row' }, boxOf(pair[0].from), this.arrows(pair), boxOf(pair[0].to));
    return element('div', {}, list, paged(list, pairs, 100, row));
  }

  /**
   * @param {string} name
   * @param {string[]} remarks
   * @param {{title: string, rows: HTMLElement[]}[]} sides
   */
  picture(name, remarks, ...sides) {
    const [users, used] = sides.map(({ title, rows }, index) => {
      const list = element('div');
      const heading = element('h3', {}, `${index ? 'Uses' : 'Used by'} ${title}`);
      return element('div', { class: index ? 'used' : 'users' }, heading, list, paged(list, rows, SHOWN_ROWS, (row) => row));
    });
    const label = element('div', {}, element('b', {}, name), ...remarks.map((remark) => element('small', {}, remark)));
    return element('div', { class: 'neighbours' }, users, element('div', { class: 'centre' }, label), used);
  }
}

/** @param {Place} place */
function boxOf({ href, name, label }) {
  return element('a', { class: 'box', href, title: name }, label);
}

/** @param {Link} link */
function hrefBetween({ from, to }) {
  return fragment({ from: from.home.name, to: to.home.name });
}
