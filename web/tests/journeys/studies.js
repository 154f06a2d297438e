import assert from "node:assert/strict";
import { it } from "node:test";
import { assertShows, percent, show } from "../browser.js";

export function studyJourneys(visit) {
  it("sets the marks beside other methods, and says which were not run", () =>
    visit("compare", async (page, { result: { compare } }) => {
      await show(page, "Other methods");
      const ran = compare.rows.filter((row) => row.ran);
      for (const [index, { title, accuracy }] of ran.entries())
        await assertShows(page.locator(".methods tbody tr").nth(index), title, percent(accuracy.value));
      for (const { title } of compare.rows.filter((row) => !row.ran))
        await assertShows(page.getByLabel("Methods not run"), title);
      const { label, texts } = ran.find((row) => row.method === "ours").phrases.at(-1);
      await page.getByRole("combobox").selectOption(label);
      await assertShows(page.locator(".wordings"), ...texts);
    }));

  it("opens each merged pair of the grid, under each method", () =>
    visit("bridge", async (page, { result: { bridge } }) => {
      await assertShows(page.locator("h1"), `${bridge.recipes[0].found} of 3 merged pairs`);
      for (const [index, { name }] of bridge.recipes.entries()) {
        await page.getByRole("combobox").selectOption({ index });
        const pairs = bridge.pairs.filter(({ recipe }) => recipe === name);
        assert.equal(pairs.length, 3);
        for (const { a, b, ari } of pairs) {
          await page.getByRole("button", { name: `${a} merged with ${b}: ${ari.toFixed(2)}` }).press("Enter");
          await assertShows(page.locator(".pair-detail"), `${a} merged with ${b}`, ari.toFixed(2));
        }
      }
    }));
}
