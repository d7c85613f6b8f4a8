import assert from 'node:assert/strict';
import { check, checkAtBothWidths, texts } from './open.mjs';

async function follow(page, link, heading) {
  await page.getByRole('link', { name: link, exact: true }).first().click();
  await page.waitForSelector(`h2:has-text("${heading}")`);
}

checkAtBothWidths('a thousand classes lead from packages to one class and its neighbours', ['many'], async (page, fits) => {
  await fits();
  assert.equal(await page.locator('.matrix .name').count(), 100);
  await follow(page, 'p7 uses p6: 10 edges', 'big.p7 uses big.p6');
  assert.equal(await page.locator('.between .aggregation').count(), 10);
  await follow(page, 'big.p7', 'big.p7');
  await page.waitForSelector('.neighbours');
  assert.deepEqual([await texts(page, '.users .box'), await texts(page, '.used .box')], [['p8'], ['p0', 'p6']]);
  await follow(page, 'C3', 'big.p7 / C3');
  assert.deepEqual(await texts(page, '.used .box'), ['C0', 'C3']);
  assert.deepEqual(await texts(page, '.used div.row small'), ['uses', 'creates']);
  await page.goBack();
  await page.waitForSelector('.coverage');
});

check('a class that all others use still fits the screen', ['many'], async (page) => {
  await page.keyboard.press('/');
  await page.keyboard.type('p0.c0');
  await follow(page, 'C0', 'big.p0 / C0');
  assert.deepEqual(await texts(page, '.users h3'), ['Used by 999 classes']);
  assert.ok((await page.locator('.neighbours').boundingBox()).height < 700);
  await page.click('.users summary:has-text("p1")');
  assert.equal(await page.locator('.users .box:visible').count(), 10);
});

checkAtBothWidths('coverage leads to the statements that never met a class', ['studio'], async (page) => {
  assert.deepEqual(await texts(page, '.figures small'), ['17/32']);
  await page.getByRole('link', { name: 'classes' }).click();
  await follow(page, 'Studio', 'art / Studio');
  assert.deepEqual(await texts(page, '.used .row:has(.box:text-is("Star")) .missed'), ['creates 0/1', 'uses 0/7']);
  const call = '.statements tr:has-text("return shape.area();")';
  assert.deepEqual(await texts(page, `${call} .missed a`), ['Star']);
  assert.deepEqual(await texts(page, `${call} .covered a`), ['Blots', 'Circle', 'Square']);
  assert.equal(await page.getByText('static read of made').count(), 0);
  await page.getByLabel('Only those with gaps').uncheck();
  assert.equal(await page.getByText('static read of made').count(), 1);
});

check('hostile names stay text in the diagram', ['hostile-relations'], async (page) => {
  await page.getByRole('link', { name: 'onerror' }).click();
  await page.waitForSelector('.statements');
  assert.ok((await texts(page, '.statements td')).some((text) => text.includes(process.env.MARKUP)));
  assert.equal(await page.locator('img').count(), 0);
});
