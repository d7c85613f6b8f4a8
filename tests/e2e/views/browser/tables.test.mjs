import assert from 'node:assert/strict';
import { check, checkAtBothWidths, texts, search } from './open.mjs';

const names = (page) => texts(page, '.coverage tbody a');

async function follow(page, link, tab) {
  await page.getByRole('link', { name: link }).first().click();
  await page.waitForSelector(`.tabs [aria-current=true]:has-text("${tab}")`);
}

checkAtBothWidths('the tables lead from a module to a method and back', ['amended'], async (page) => {
  assert.deepEqual(await names(page), ['(top module)', 'a & b']);
  await follow(page, 'a & b', 'packages');
  assert.deepEqual(await names(page), ['shop']);
  await follow(page, 'shop', 'classes');
  assert.deepEqual(await names(page), ['Till', 'Refund']);
  await follow(page, 'methods', 'methods');
  await page.getByRole('link', { name: 'Till.price(int)' }).click();
  await page.waitForSelector('button:focus[title="Till.price(int)"]');
  await follow(page, 'shop', 'classes');
  assert.deepEqual(await names(page), ['Till', 'Refund']);
});

check('the keyboard searches and sorts', ['routes'], async (page) => {
  await follow(page, 'methods', 'methods');
  await page.keyboard.press('/');
  await page.keyboard.type('ROUTES fare');
  assert.deepEqual(await names(page), ['Routes.fare(String)', 'Routes.fare(int, boolean)']);
  await page.press('thead button', 'Enter');
  assert.deepEqual(await texts(page, '[aria-sort=ascending]'), ['Name']);
  assert.deepEqual(await names(page), ['Routes.fare(int, boolean)', 'Routes.fare(String)']);
  await search(page, 'nothing');
  assert.deepEqual(await texts(page, '.coverage [role=status]'), ['Nothing in these tables matches.']);
});

check('a long table grows on demand', ['large'], async (page) => {
  await follow(page, 'methods', 'methods');
  assert.equal((await names(page)).length, 200);
  await page.click('.more');
  assert.equal((await names(page)).length, 400);
});

check('hostile names stay text in the tables', ['hostile'], async (page) => {
  await follow(page, 'methods', 'methods');
  assert.ok((await names(page)).some((name) => name.includes(process.env.MARKUP)));
  assert.equal(await page.locator('img, i').count(), 0);
});

const withoutScripts = async (page) => {
  await page.getByRole('link', { name: 'src/trip/Routes.java' }).click();
  assert.match(await page.textContent('#L32.missed'), /return fare;/);
};
check('the sources can be read without scripts', ['routes'], withoutScripts, { javaScriptEnabled: false });
