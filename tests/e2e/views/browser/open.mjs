// Opens the sites that browser.rs has written.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

/** The page if it is wider than the screen, and the numbers that are cut or lie beyond it. */
function whatSticksOut() {
  const width = document.documentElement.clientWidth;
  const isCut = (it) => it.scrollWidth > it.clientWidth + 1 || it.getBoundingClientRect().right > width;
  const numbers = [...document.querySelectorAll('.coverage td, .figures dd')].filter(isCut).map((it) => it.textContent);
  return document.documentElement.scrollWidth > width ? ['the page', ...numbers] : numbers;
}

/**
 * A test of the page of `site` whose file's name starts with `start`, or of its front page. It also fails if the
 * page has an error, opens an alert, asks for anything but a file, or in the end does not fit the screen. The body gets
 * the page, and a function that checks the last at once.
 */
export function check(title, [site, start, query = ''], body, options = {}) {
  test(title, async () => {
    const parts = readdirSync(`sites/${site}/ducat`).filter((name) => name.endsWith('.html'));
    const file = start ? `ducat/${parts.find((name) => name.startsWith(start))}` : 'index.html';
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
    page.setDefaultTimeout(60_000);
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('dialog', (dialog) => problems.push('an alert') && dialog.dismiss());
    page.on('request', (request) => request.url().startsWith('file:') || problems.push(request.url()));
    page.on('requestfailed', (request) => problems.push(`${request.url()} is missing`));
    await page.goto(pathToFileURL(`sites/${site}/${file}`).href + query);
    await untilReady(page, options);
    const fits = async () => assert.deepEqual(await page.evaluate(whatSticksOut), []);
    await body(page, fits);
    await fits();
    assert.deepEqual(problems, []);
    await page.close();
  });
}

/** A source page unpacks the data of its scope after it has loaded, and a front page its methods when they are asked for. */
export async function untilReady(page, { javaScriptEnabled = true } = {}) {
  await page.waitForLoadState();
  if (javaScriptEnabled) await page.waitForFunction(() => !document.querySelector('#panel:empty, [aria-busy=true]'));
}

export function checkAtBothWidths(title, place, body) {
  check(`${title}, at 1280 px`, place, body);
  check(`${title}, at 390 px`, place, body, { viewport: { width: 390, height: 844 } });
}

/** Whether the middle of the first match is on the screen, with nothing over it. */
export function isInView(page, selector) {
  return page.$eval(selector, async (it) => {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const { x, y, width, height } = it.getBoundingClientRect();
    return it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

export async function texts(page, selector) {
  await untilReady(page);
  return page.locator(selector).allTextContents();
}

export async function search(page, text) {
  await page.fill('input', text);
  await untilReady(page);
}
