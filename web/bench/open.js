// Prints, as JSON, how many seconds a report takes to open in Chromium, and each of its views to appear.

import { launch, read, viewTitles } from "../tests/browser.js";

const [report, repeats] = process.argv.slice(2);

/** Runs in the page: follows the link, if any, and waits until the pictures in sight are on the screen. */
async function secondsToShow(title) {
  const start = title ? performance.now() : 0;
  if (title) {
    [...document.querySelectorAll("nav a")].find((link) => link.textContent === title).click();
    await new Promise((done) => addEventListener("hashchange", () => setTimeout(done), { once: true }));
  }
  const inSight = [...document.images].filter((image) => image.getBoundingClientRect().top < innerHeight);
  await Promise.all([document.fonts.ready, ...inSight.map((image) => image.decode())]);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}

const browser = await launch();
const seconds = {};
for (let repeat = 0; repeat < Number(repeats); ++repeat) {
  await read(browser, { report }, async (page) => {
    (seconds.open ??= []).push(await page.evaluate(secondsToShow, ""));
    for (const title of (await viewTitles(page)).slice(1))
      (seconds[title] ??= []).push(await page.evaluate(secondsToShow, title));
  });
}
await browser.close();
console.log(JSON.stringify(seconds));
