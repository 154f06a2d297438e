import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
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

/**
 * Opens a run's report and hands it to `check`: from its file, or from `run.address` where a server has it.
 * Any error, dialog or outside request fails.
 */
export async function read(browser, run, check) {
  const page = await browser.newPage();
  page.setDefaultTimeout(15_000);
  const address = run.address ?? pathToFileURL(run.report).href;
  const own = ["data:", "blob:", run.address ? `${new URL(address).origin}/` : address];
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("request", (request) => {
    if (!own.some((start) => request.url().startsWith(start))) faults.push(request.url());
  });
  try {
    await page.goto(address);
    await page.locator("h1").waitFor();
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

export const card = (page, name) =>
  page.locator("article", { has: page.getByRole("heading", { name, exact: true }) });

export const button = (within, name) => within.getByRole("button", { name, exact: true });

/** Fails on any serious or critical fault that axe finds in the page as it stands: by all its rules, or `runOnly` some. */
export async function assertAccessible(page, runOnly) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const faults = await page.evaluate(async (runOnly) => {
    const { violations } = await window.axe.run({ runOnly, resultTypes: ["violations"], preload: false });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`);
  }, runOnly);
  assert.deepEqual(faults, [], await page.locator("h1").textContent());
}

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}
