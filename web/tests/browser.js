import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);

export const launch = () =>
  chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });

/** Opens a run's report from its file and hands it to `check`. Any error, dialog or other request fails. */
export async function read(browser, run, check) {
  const page = await browser.newPage();
  const address = pathToFileURL(run.report).href;
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("data:")) faults.push(request.url());
  });
  try {
    await page.goto(address);
    await check(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(faults, []);
}

export const viewTitles = (page) => page.locator("nav a").allTextContents();

/** Goes to a view, and opens all that is folded in it. */
export async function show(page, title) {
  await page.locator("nav a", { hasText: title }).dispatchEvent("click");
  await page.locator("nav a[aria-current]", { hasText: title }).waitFor();
  await page.waitForFunction(() => {
    const folds = [...document.querySelectorAll("details")];
    for (const fold of folds) fold.open = true;
    return folds.every((fold) => fold.children.length > 1);
  });
}

export async function assertShows(locator, ...texts) {
  const shown = await locator.textContent();
  for (const text of texts) assert.ok(shown.includes(text), `"${text}" is not in: ${shown}`);
}
