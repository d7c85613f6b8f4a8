// One site has every scope that the run recorded.

import assert from 'node:assert/strict';
import { check, checkAtBothWidths, isInView, untilReady, texts, search } from './open.mjs';

const SCOPES = ['method', 'flow', 'state', 'path', 'class', 'relation', 'context'];

async function switchTo(page, scope) {
  await page.click(`#scopes a:text-is("${scope}")`);
  await page.waitForSelector(`#scopes [aria-current]:text-is("${scope}")`);
  await untilReady(page);
  assert.match(await page.textContent('#about'), new RegExp(`^${scope} scope: .{40,}\\?$`, 'i'));
  assert.ok((await page.title()).includes(`${scope} scope`));
}

checkAtBothWidths('the switch keeps the variable, and each scope marks the same source', ['depot', 'Depot'], async (page, fits) => {
  assert.deepEqual(await texts(page, '#scopes a'), SCOPES);
  await page.click('#L52 .spot');
  assert.deepEqual(await texts(page, '#panel .pair .mark'), ['✓']);
  await switchTo(page, 'class');
  await page.waitForSelector('#L52 .current');
  assert.ok((await texts(page, '#panel .pair summary')).some((text) => /^✓.*weight = 10 \* kilos.*line 48/.test(text)));
  for (const [scope, line, expected] of [
    ['context', 52, '✗Depot$Crate.weight is read here: tests cover 1 of 9 tuples'],
    ['path', 22, 'but not by 2 of 4 paths'],
    ['relation', 16, '✗static call of inspect(): never met Yard'],
  ]) {
    await page.click(`#L${line} .gutter`);
    await switchTo(page, scope);
    await page.waitForSelector(`#L${line}.marked`);
    assert.ok(await isInView(page, `#L${line} .gutter`));
    assert.ok((await texts(page, '.findings li')).some((text) => text.endsWith(expected)), `${await texts(page, '.findings li')}`);
    await fits();
  }
});

check('the switch keeps a line that was only scrolled to, and the graph names its scope', ['parser', 'DefaultParser'], async (page) => {
  await page.$eval('#L500', (line) => line.scrollIntoView({ block: 'center' }));
  await switchTo(page, 'flow');
  assert.match(await page.getAttribute('.marked', 'id'), /^L(499|500|501)$/);
  await page.click('button[data-method] >> nth=0');
  assert.match(await page.textContent('dialog[open] figcaption'), /^The pairs in this graph are those of method scope/);
});

checkAtBothWidths('the front pages keep the package and the search', ['depot'], async (page, fits) => {
  await page.click('.tabs a:has-text("packages")');
  await page.click('tbody a:text("depot")');
  await search(page, 'yard');
  for (const scope of ['flow', 'relation', 'context']) {
    await switchTo(page, scope);
    assert.deepEqual([await texts(page, '.coverage tbody a'), await page.inputValue('input')], [['Yard'], 'yard']);
    await fits();
  }
});

checkAtBothWidths('the fields of context scope are searched and sorted, and a verdict has its chain', ['depot'], async (page, fits) => {
  await search(page, 'crate.weight');
  await page.waitForSelector('.found li:has(.tag:text("field"))');
  await search(page, '');
  await switchTo(page, 'context');
  await page.click('.tabs a:has-text("fields")');
  await page.click('thead button:text("Creation sites")');
  assert.deepEqual(await texts(page, '[aria-sort=descending]'), ['Creation sites']);
  await search(page, 'inspect');
  assert.match(await page.textContent('.tabs [aria-current=true]'), /^methods/);
  await page.click('.tabs a:has-text("fields")');
  await search(page, 'weight');
  await fits();
  await page.click('tbody a:text("Depot$Crate.weight")');
  assert.match(await page.textContent('.pair summary'), /never through Yard$/);
  const tuples = await texts(page, '.chains tbody tr');
  assert.ok(tuples.length === 6 && tuples.some((it) => /^✗.*Yard\.inspect:5/.test(it)) && tuples.some((it) => it.startsWith('✓')), `${tuples}`);
  await fits();
  await page.waitForFunction(() => 'ducatNames' in window);
  await switchTo(page, 'class');
  await page.waitForSelector('#L44.marked');
});
