import assert from 'node:assert/strict';
import { check, texts } from './open.mjs';

const ROUTES = ['routes', 'Routes'];
const BASKET = ['baskets', 'Basket', '?scope=class'];

/** Each arrow from the topmost down, as its status and the lines and words that its two ends touch. */
function arrows(page) {
  return page.$$eval('#arrows g', (groups) =>
    groups.reverse().map((group) => {
      const [path, origin] = [group.querySelector('path'), group.ownerSVGElement.getBoundingClientRect()];
      const ends = [0, path.getTotalLength()].map((length) => {
        const { x, y } = path.getPointAtLength(length);
        const spot = [...document.querySelectorAll('.related')].find((it) => {
          const box = it.getBoundingClientRect();
          const [left, top] = [origin.x + x - box.x, origin.y + y - box.y];
          return left > 0 && left < box.width && top > -1 && top < box.height + 1;
        });
        return `${spot?.closest('.line').id}:${spot?.textContent}`;
      });
      return `${group.classList[0]} ${ends.join(' → ')}`;
    }),
  );
}

async function point(page, selector) {
  await page.hover(selector);
  await page.waitForSelector(`${selector}.current`);
}

check('pointing at a variable draws its flows and explains them', ROUTES, async (page) => {
  await point(page, '#L20 .spot:text-is("fare")');
  assert.deepEqual(await arrows(page), ['missed L14:fare → L20:fare', 'covered L16:fare → L20:fare']);
  assert.deepEqual(await texts(page, '#panel li'), [
    'set fare at 14',
    'make flat false at 15',
    'enter the loop at 19',
    'read fare at 20',
  ]);
  assert.deepEqual(await texts(page, '.step'), ['2. make flat false', 'overwrites it', '3. enter the loop']);
  await point(page, '#L13 .spot:text-is("flat")');
  assert.deepEqual(await arrows(page), ['covered L13:flat → L15:flat']);
  assert.deepEqual(await texts(page, '.step'), []);
});

check('the keyboard reaches the gaps, the panel and the graph', ROUTES, async (page) => {
  const focused = () => page.evaluate(() => `${document.activeElement.closest('[id^=L], aside')?.id}:${document.activeElement.textContent}`);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return focused();
  };
  assert.equal(await press('n', 'n', 'n'), 'L20:fare');
  assert.equal(await press('Enter', 'Tab', 'Tab', 'Enter'), 'panel:✓fare = 9 (line 16) is used in total += fare (line 20)');
  assert.equal(await page.locator('#arrows .missed.faint').count(), 1);
  assert.equal(await press('Escape'), 'L20:fare');
  assert.equal(await press('Tab'), 'L22:total');
  assert.equal((await arrows(page)).length, 2);
  assert.equal(await press('p'), 'L20:fare');
  await press('Escape');
  assert.deepEqual(await arrows(page), []);
  await press('Tab', 'Tab', 'Tab', 'Enter');
  await page.waitForSelector('dialog[open] svg');
  assert.deepEqual(await texts(page, 'dialog h2'), ['Routes.fare(String)']);
  assert.match(await press('Escape'), /^L25:2\/6/);
});

check('a missed branch is named on its line', ROUTES, async (page) => {
  assert.deepEqual(await texts(page, '#L27 .branch'), ['never goes to 32', 'never takes its default']);
  assert.deepEqual(await texts(page, '#L59 .branch'), ['again never true', 'soon never true', 'soon never false']);
  await point(page, '#L27 .gutter');
  assert.equal((await texts(page, '#panel .branches li'))[2], '✗take the default of the switch at 27');
});

check('a pair has an address', ROUTES, async (page) => {
  await page.click('#L47 .spot');
  const address = await page.$eval('.command a', (link) => link.href);
  await page.goto('about:blank');
  await page.goto(address);
  assert.ok((await texts(page, '#panel li')).includes('make Integer.parseInt() at 43 throw NumberFormatException'));
});

for (const colorScheme of ['light', 'dark']) {
  const hasContrast = async (page) => {
    await point(page, '#L20 .spot:text-is("fare")');
    const { worst, paper, dashes } = await page.evaluate(() => {
      const luminance = (colour) => {
        const [red, green, blue] = colour.match(/[\d.]+/g).map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      };
      const behind = (it) => {
        const colour = getComputedStyle(it).backgroundColor;
        return colour.startsWith('rgba') ? behind(it.parentElement) : luminance(colour);
      };
      const ratios = [...document.querySelectorAll('body :not(svg, svg *)')]
        .filter((it) => it.textContent)
        .map((it) => luminance(getComputedStyle(it).color) / behind(it));
      return {
        worst: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))),
        paper: behind(document.body),
        dashes: [...document.querySelectorAll('#arrows g')].map((it) => getComputedStyle(it).strokeDasharray !== 'none'),
      };
    });
    assert.ok(worst >= 4.5, `some text has a contrast of ${worst}`);
    assert.equal(paper < 0.5, colorScheme === 'dark');
    assert.deepEqual(dashes, [false, true]);
  };
  check(`the ${colorScheme} page has contrast, and needs no colour vision`, ROUTES, hasContrast, { colorScheme });
}

check('ignored code stays visible as ignored', ['amended', 'Routes'], async (page) => {
  assert.deepEqual(await texts(page, '.coverage tr:has-text("parse") .tag'), ['ignored']);
  await point(page, '#L47.ignored .spot.ignored');
  assert.deepEqual(await arrows(page), ['ignored L42:step → L47:step', 'ignored L44:step → L47:step']);
});

check('a class without source has its flows in the outline', ['without-source', 'Routes'], async (page) => {
  await point(page, '#L20 .spot:text-is("read fare")');
  assert.deepEqual(await arrows(page), ['missed L14:set fare → L20:read fare', 'covered L16:set fare → L20:read fare']);
});

check('a class without line numbers has one too', ['without-lines', 'Routes'], async (page) => {
  await point(page, '.line:has-text("fare(int, boolean)") .spot:text-is("set local2 @1")');
  assert.equal((await texts(page, '#panel li'))[1], 'take the branch to offset 9 at offset 3');
});

check('hostile names and sources stay text', ['hostile', '_i'], async (page) => {
  assert.ok((await page.textContent('#L1')).includes(process.env.MARKUP));
  await page.keyboard.press('n');
  assert.ok((await page.textContent('#panel h2')).includes(process.env.MARKUP));
  await page.click('button[data-method="1"]');
  assert.ok((await page.textContent('dialog[open] svg title')).includes(process.env.MARKUP));
  assert.equal(await page.locator('img, i, parsererror').count(), 0);
});

check('a long file lays out only what is near the screen', ['large', 'Large'], async (page) => {
  await page.keyboard.press('p');
  assert.deepEqual(await arrows(page), [
    'missed L9997:rate → L9999:rate',
    'covered L9992:rate → L9999:rate',
    'infeasible L9994:rate → L9999:rate',
  ]);
  assert.equal(await page.$eval('#L5000', (line) => line.checkVisibility({ contentVisibilityAuto: true })), false);
});

check('class scope draws flows across methods, and names their calls', BASKET, async (page) => {
  assert.match(await page.textContent('#about'), /^Class scope/);
  await point(page, '#L23 .spot');
  assert.deepEqual(await arrows(page), ['missed L5:total → L23:total', 'missed L19:total → L23:total', 'covered L14:total → L23:total']);
  assert.deepEqual(await texts(page, '.level .tag, .calls'), ['intra-class', 'new Basket(); total(), with no add() or clear() between']);
});

check('a field has a matrix that leads to its pairs, and a pair leads to another file', BASKET, async (page) => {
  await page.click('#fields button:has-text("total")');
  assert.deepEqual(await texts(page, '.field thead code'), ['add()', 'total()', 'isEmpty()', 'Basket.Tag.price()']);
  assert.deepEqual(await texts(page, '.field tbody tr'), ['default valueline 5✓✗✗∅✗', 'add()line 14✗✓✗✓✗', 'clear()line 19✗✗✗∅✗']);
  await page.click('.field tr:has-text("clear") td:nth-child(3) a');
  await page.waitForSelector('.calls code:text("new Basket(); clear(); total(), with no add() between")');

  await page.click('#L60 .spot');
  assert.deepEqual(await arrows(page), []);
  await page.click('text=Open the file of the definition');
  await page.click('#L10:target .spot:text-is("weight")');
  await page.click('.leaving a:has-text("Basket.weigh(): no test uses weight = 2")');
  await page.waitForSelector('#L60 .current');
});

check('the default site draws the way of a value, and leads to its origin in another file', ['fares', 'Spellings'], async (page) => {
  await point(page, '#L33 .spot:text-is("perZone")');
  const missed = (await arrows(page)).filter((arrow) => arrow.startsWith('missed'));
  assert.equal(missed.at(-1), 'missed L30:perZone → L33:perZone');
  await page.click('#L33 .spot:text-is("perZone")');
  await page.click('#panel a:has-text("choose 0 at 6")');
  await page.click('#L6:target .spot >> nth=0');
  await page.click('.leaving a:has-text("System.out.println(perZone) (line 33)")');
  await page.waitForSelector('#L33 .current');
});

check('the front page ranks the gaps, and each leads to its pair', ['routes'], async (page) => {
  const gap = page.locator('#gaps li', { hasText: 'no test uses fare = 5 (line 14) in total += fare (line 20)' });
  assert.match(await gap.locator('small').textContent(), /^branch coverage cannot show it/);
  assert.equal(await page.locator('#quiet ol').first().isVisible(), false);
  await gap.locator('a').click();
  await page.waitForSelector('#L20 .current');
});
