// Nothing hides what a page is there to show. `check` also fails on any page that is wider than the screen.

import assert from 'node:assert/strict';
import { checkAtBothWidths, texts, search } from './open.mjs';

const PARSER = ['parser', 'DefaultParser'];

/** Visits each gap, and gives how many there are and what is wrong with their view. */
function visitEachGap() {
  const faults = [];
  const count = parseInt(document.getElementById('position').textContent);
  const isOnTop = (target) => {
    const { left, right, top, bottom } = target.getBoundingClientRect();
    return [left + 2, (left + right) / 2, right - 2].every((x) => target.contains(document.elementFromPoint(x, (top + bottom) / 2)));
  };
  return (async () => {
    for (let number = 1; number <= count; number++) {
      document.getElementById('next').click();
      const gap = document.querySelector('#listing .current');
      const line = gap.closest('.line');
      // Rows that were far from the screen are painted in the next frame.
      for (let frames = 0; frames < 3 && !isOnTop(gap); frames++) await new Promise(requestAnimationFrame);
      if (!isOnTop(gap)) faults.push(`${line.id}: ${gap.textContent} is covered`);
      if (!isOnTop(line.querySelector('.gutter'))) faults.push(`${line.id}: its number is out of view`);
      for (const note of document.querySelectorAll('.chip.step')) {
        const [box, row, code] = [note, note.parentElement, note.parentElement.querySelector('code')].map((it) => it.getBoundingClientRect());
        if (box.top < row.top || box.bottom > row.bottom) faults.push(`${note.parentElement.id}: its note is on another line`);
        if (box.left < code.right || box.right > row.right) faults.push(`${note.parentElement.id}: its note is on the code, or is cut`);
      }
      const statuses = [...document.querySelectorAll('#arrows g')].map((it) => it.classList.contains('missed'));
      if (statuses.some((isMissed, index) => !isMissed && statuses[index - 1])) faults.push(`${line.id}: an arrow lies on a missed one`);
    }
    return { count, faults };
  })();
}

checkAtBothWidths('nothing covers the variable of any gap of a real class', PARSER, async (page) => {
  const { count, faults } = await page.evaluate(visitEachGap);
  assert.ok(count > 100, `only ${count} gaps`);
  assert.deepEqual(faults, []);

  const unexplained = await page.$$eval('.line.partial', (lines) =>
    lines.flatMap((line) => {
      line.querySelector('.gutter').click();
      return document.querySelector('#explanation li .mark.missed') ? [] : [line.id];
    }),
  );
  assert.ok((await page.locator('.line.partial').count()) > 10);
  assert.deepEqual(unexplained, []);
});

checkAtBothWidths('the heads of arrows stand side by side, and a partial mark names its pair', ['depot', 'Depot'], async (page) => {
  await page.click('#L29 .spot');
  const tips = await page.$$eval('#arrows .head', (heads) => heads.map((head) => head.transform.baseVal[0].matrix.e));
  assert.ok(tips.length === 2 && Math.abs(tips[0] - tips[1]) > 9, `${tips}`);

  await page.click('#L28.partial .gutter');
  assert.match((await texts(page, '.findings li')).join(), /^✗no test uses size = 1 \(line 26\) in [^,]*,? ?[^,]*\(line 29\)$/);
  await page.click('.findings a');
  await page.waitForSelector('#L29 .spot.current');
  // A letter of two UTF-16 units stands before this one.
  assert.deepEqual(await texts(page, '#L22 .spot'), ['load']);
});

checkAtBothWidths('the runs of a test are one row, which leaves room for its figures', ['amended', 'Routes'], async (page) => {
  const tests = ['flatRoutesTest · 3 runsfailed [2]overlapped', 'allRoutesTest', `${process.env.MARKUP}\x1bunfinished`, 'a flat fare is #fareRoutesSpec · 2 runs'];
  await page.click('#L16 .spot');
  assert.deepEqual(await texts(page, '#panel .tests li'), tests);
  assert.deepEqual(await texts(page, '#panel h3'), ['Covered by 4 tests, in 7 runs']);
  await page.click('#L22 .gutter');
  assert.deepEqual(await texts(page, '#panel .tests li'), [tests[1]]);
  await page.click('#L13 button');
  await page.waitForSelector('dialog[open]');
  assert.deepEqual(await texts(page, '.matrix tbody th'), tests);
  assert.equal((await texts(page, '.matrix thead th'))[4], 'farefare = 9 (line 16)');
  assert.deepEqual(await texts(page, '.matrix tbody tr:first-child td'), ['·', '·', '·', '1/1', '1/2', '·', '·', '1/2']);
  const [name, figure] = await Promise.all(['th', 'td'].map((cell) => page.locator(`.matrix tbody ${cell}`).first().boundingBox()));
  assert.ok(name.height < 100 && figure.x + figure.width < page.viewportSize().width, JSON.stringify([name, figure]));
});

checkAtBothWidths('a class without source has an outline', ['without-source', 'Routes'], async (page) => {
  assert.deepEqual((await page.evaluate(visitEachGap)).faults, []);
  assert.ok((await texts(page, '#listing b')).includes('Routes.fare(int, boolean)'));
});

checkAtBothWidths('a machine says whether untested transitions were looked for', ['amended'], async (page, fits) => {
  assert.deepEqual(await texts(page, '#machines li'), [
    'trip.Routes 1 state and 2 transitions, from 1 concrete state. Tests take 1 of the transitions.',
    'shop.Till 1 state and 1 transition, from 1 concrete state. Untested transitions were not looked for.',
  ]);
  await page.click('#machines a:text("shop.Till")');
  assert.match(await page.textContent('#untested'), /were not looked for.*ducat states shop\.Till --explore/);
  await fits();
  await search(page, 'trip.routes');
  await page.click('#results li:has(.tag:text("state machine")) a');
  await page.waitForSelector('#untested:has-text("The explorer found 1,")');
  assert.deepEqual(await texts(page, '.machine tbody td'), ['S1', 'S1', 'close()', 'new Routes(); close()']);
});
