// Opens the sites that browser.rs has written.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

/**
 * A test of the page of `site` whose file's name starts with `start`, or of its front page. It also fails if the
 * page has an error, opens an alert, or asks for anything but a file.
 */
export function check(title, [site, start], body, options = {}) {
  test(title, async () => {
    const parts = readdirSync(`sites/${site}/ducat`).filter((name) => name.endsWith('.html'));
    const file = start ? `ducat/${parts.find((name) => name.startsWith(start))}` : 'index.html';
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true, ...options });
    page.setDefaultTimeout(60_000);
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('dialog', (dialog) => problems.push('an alert') && dialog.dismiss());
    page.on('request', (request) => request.url().startsWith('file:') || problems.push(request.url()));
    page.on('requestfailed', (request) => problems.push(`${request.url()} is missing`));
    await page.goto(pathToFileURL(`sites/${site}/${file}`).href);
    await body(page);
    assert.deepEqual(problems, []);
    await page.close();
  });
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
