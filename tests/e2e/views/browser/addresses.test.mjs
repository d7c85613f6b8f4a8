// The address and the history keep what a reader has chosen, and a link shows what it names.

import assert from 'node:assert/strict';
import { checkAtBothWidths, isInView, texts, search } from './open.mjs';

const names = (page) => texts(page, '.coverage tbody a');
const hashOf = (page) => page.evaluate(() => location.hash);

checkAtBothWidths('the address follows the gaps, and Back returns to the open pair', ['routes', 'Routes'], async (page) => {
  for (const key of 'nnnnp') await page.keyboard.press(key);
  assert.equal(await hashOf(page), await page.getAttribute('.command a', 'href'));
  await page.reload();
  await page.waitForSelector('#L20 .current');

  await page.click('#L18 .spot');
  await page.click('.pair:not([open]) summary');
  const open = await texts(page, '.pair[open] summary');
  await page.click('header a >> nth=0');
  await page.waitForSelector('#gaps');
  await page.goBack();
  await page.waitForSelector('#L18 .current');
  assert.deepEqual(await texts(page, '.pair[open] summary'), open);
});

checkAtBothWidths('Back returns to the sort and the filter', ['routes'], async (page) => {
  await search(page, 'fare');
  await page.click('thead button:text("Name")');
  const sorted = ['Routes.fare(int, boolean)', 'Routes.fare(String)'];
  assert.deepEqual(await names(page), sorted);
  await page.click('tbody a >> nth=1');
  await page.waitForSelector('#L25.marked');
  await page.goBack();
  assert.deepEqual([await names(page), await page.inputValue('input')], [sorted, 'fare']);
});

checkAtBothWidths('an unknown link says so', ['routes', 'Routes'], async (page) => {
  const [source, front] = [page.url(), new URL('../index.html', page.url()).href];
  for (const [address, expected] of [
    [`${source}#pair-00000000`, 'no pair 00000000'],
    [`${source}#L999`, 'no line 999'],
    [`${source}#method=Routes.gone()`, 'no method Routes.gone()'],
    [`${source}#class=Gone`, 'no class Gone'],
    [`${source}#m3000`, 'no “m3000”'],
    [`${source}?scope=class`, 'did not record class scope'],
    [`${front}#package=gone`, 'no package gone'],
    [`${front}#nonsense`, 'no “nonsense”'],
  ]) {
    await page.goto(address);
    await page.waitForSelector(`[role=alert]:has-text("${expected}")`);
    assert.ok(await isInView(page, '[role=alert]'), address);
  }
  await page.click('.tabs a:has-text("methods")');
  await page.waitForSelector('[role=alert]', { state: 'detached' });
});

checkAtBothWidths('a class shows the figures of its row, and a nested one is scrolled to', ['parser'], async (page) => {
  for (const name of ['DefaultParser', 'DefaultParser$Builder']) {
    const link = page.getByRole('link', { name, exact: true });
    const figures = await page.locator('tbody tr', { has: link }).locator('td small').allTextContents();
    await link.click();
    await page.waitForSelector(`.caption:has-text("Class ${name},")`);
    assert.deepEqual(await texts(page, 'header .figures small'), figures);
    if (name.includes('$')) {
      assert.match(await page.textContent('.marked code'), /class Builder/);
      assert.ok((await isInView(page, '.marked .gutter')) && (await isInView(page, '#panel .figures dt')));
    }
    await page.goBack();
  }
});

checkAtBothWidths('a module and a package have totals of their own', ['amended'], async (page, fits) => {
  const ofProject = await texts(page, 'header .figures small');
  for (const [name, caption] of [['a & b', 'Module a & b'], ['shop', 'Package a & b · shop']]) {
    const link = page.getByRole('link', { name, exact: true });
    const figures = await page.locator('tbody tr', { has: link }).locator('td small').allTextContents();
    await link.click();
    await page.waitForSelector(`.caption:text-is("${caption}")`);
    assert.deepEqual(await texts(page, 'header .figures small'), figures);
    assert.notDeepEqual(figures, ofProject);
    await fits();
  }
  await search(page, 'routes');
  assert.match(await page.textContent('.coverage [role=status]'), /in the whole project these do: classes \(1\) methods \(7\)$/);
});

checkAtBothWidths('the search leads to the table with its matches, in which overloads differ', ['depot'], async (page, fits) => {
  await search(page, 'ship');
  assert.deepEqual((await names(page)).sort(), ['Depot.ship(java.sql.Date)', 'Depot.ship(java.util.Date)']);
  await search(page, 'pack');
  const builders = 'StringBuilder, '.repeat(3);
  assert.deepEqual((await names(page)).sort(), [`Depot.pack(${builders}int)`, `Depot.pack(${builders}long)`]);
  await fits();
  await page.click('.tabs a:has-text("classes")');
  await page.click('.coverage [role=status] a:text("methods (2)")');
  await page.click('tbody a:has-text("long")');
  await page.waitForSelector('#L38.marked');

  await page.keyboard.press('/');
  await page.keyboard.type('yard insp');
  await page.waitForSelector('#results a:text("Yard.inspect(Crate)")');
  await fits();
  await page.keyboard.press('Enter');
  await page.waitForSelector('#L4.marked:has-text("inspect")');
});
