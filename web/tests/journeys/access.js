import assert from "node:assert/strict";
import { it } from "node:test";
import { assertAccessible, assertShows, button, show, viewTitles } from "../browser.js";
import { awkward } from "../runs.js";

async function assertPlainAndNarrow(page, title) {
  assert.equal(await page.locator("#app :is(script, s, u, marquee, img[onerror], img[src=y])").count(), 0);
  assert.doesNotMatch(await page.locator("main").textContent(), /undefined|NaN|\bnull\b|\[object/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360), `${title} is too wide`);
}

/** Between them these hold every sort of element. Axe is too slow to try each view of each run. */
const audited = {
  demo: ["Summary", "Field guide", "Bias audit"],
  odd: ["Images to check", "About this run"],
  model: ["Subclasses", "Your decisions"],
  papers: ["Two classes", "Accuracy", "Evolution", "Cluster sizes"],
  compare: ["Other methods"],
  bridge: ["Summary"],
};

async function assertAccessibleInBoth(page) {
  await page.emulateMedia({ colorScheme: "dark" });
  await assertAccessible(page, ["color-contrast", "link-in-text-block"]);
  await page.emulateMedia({ colorScheme: "light" });
  await assertAccessible(page);
}

export function accessJourneys(visit) {
  it("keeps labels, paths and phrases as text, and fits a narrow window, in every view", async () => {
    for (const name of ["odd", "vectors", "model", "numbers", "papers", "compare", "bridge"]) {
      await visit(name, async (page) => {
        await page.setViewportSize({ width: 360, height: 640 });
        for (const title of await viewTitles(page)) {
          await show(page, title);
          await assertPlainAndNarrow(page, `${title} of ${name}`);
        }
      });
    }
  });

  it("gives axe no serious fault, light or dark", async () => {
    for (const [name, titles] of Object.entries(audited)) {
      await visit(name, async (page) => {
        for (const title of titles) {
          await show(page, title);
          await assertAccessibleInBoth(page);
        }
      });
    }
  });

  it("opens, steps through and closes images and dialogs by keyboard", () =>
    visit("model", async (page) => {
      await show(page, "Subclasses");
      const pictures = page.locator(".members .pictures").first().getByRole("button");
      await pictures.first().press("ArrowRight");
      await page.keyboard.press("Enter");
      await page.keyboard.press("ArrowRight");
      await page.getByRole("dialog").getByText("3 of 8").waitFor();
      await assertAccessibleInBoth(page);
      await page.keyboard.press("Escape");
      await pictures.nth(1).and(page.locator(":focus")).waitFor();

      for (const name of ["Merge", "Move images"]) {
        await button(page, name).first().press("Enter");
        await page.getByRole("dialog").waitFor();
        await assertAccessible(page);
        await page.keyboard.press("Escape");
        await page.getByRole("dialog").waitFor({ state: "detached" });
        await assertShows(page.locator(":focus"), name);
      }
    }));

  it("follows a link to a class by keyboard, whatever its name, and goes back", () =>
    visit("odd", async (page) => {
      for (const name of awkward.labels) {
        await page.locator(".glance").getByRole("link", { name, exact: true }).press("Enter");
        assert.equal(await page.locator("article:focus h2").textContent(), name);
        await page.goBack();
      }
    }));
}
