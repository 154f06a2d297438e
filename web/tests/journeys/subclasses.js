import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";
import { assertShows, card, percent, show } from "../browser.js";
import { awkward, readCsv } from "../runs.js";

const [split] = awkward.labels;

const entryOf = ({ result }, label) => result.subclasses.classes.find(({ name }) => name === label);

export function subclassJourneys(visit) {
  it("reports planted subclasses, the factor once, and a wrong label, from vectors alone", () =>
    visit("vectors", async (page, { result }) => {
      await assertShows(page.locator(".answer"), "3 of 6 classes hide", "1 class has too few images");
      const kinds = await page.locator(".finding .tag").allTextContents();
      assert.deepEqual(kinds.sort(), ["Hidden groups", "Labels to check", "Recurring groups"]);

      await show(page, "Subclasses");
      for (const { name, rank, verdict, strength, smallest_visible } of result.subclasses.classes) {
        const row = page
          .getByLabel("Verdicts")
          .locator("tbody tr")
          .nth(rank - 1);
        await assertShows(row, name, verdict === "too_few" ? "Too few images" : strength.toFixed(2));
        if (verdict !== "too_few") await assertShows(row.locator("td").last(), `${smallest_visible}`);
      }
      await assertShows(
        card(page, split),
        "Group 1 · 50 images",
        "Group 2 · 30 images",
        awkward.column,
        awkward.site,
      );
      await assertShows(card(page, split).locator(".node").first(), "The whole class: 80 images");
      assert.doesNotMatch(await page.locator("main").textContent(), /\bpure\b|no phrase fits/);

      await show(page, "Images to check");
      await assertShows(page.locator("main"), "Labelled plain, looks like other", awkward.file);
    }));

  it("shows the image under the pointer on a map, and opens it", () =>
    visit("blocks", async (page, run) => {
      await show(page, "Subclasses");
      await assertShows(card(page, split).locator(".group").first(), "Typical", "Random");
      const map = card(page, split).locator(".scatter");
      const { width } = await map.boundingBox();
      const point = entryOf(run, split).map.reduce((a, b) => (a.x < b.x ? a : b));
      const position = { x: width * (0.06 + 0.88 * point.x), y: width * (0.06 + 0.88 * point.y) };
      const row = readCsv(join(run.folder, "images.csv")).find(({ hash }) => hash === point.hash);
      await map.hover({ position });
      await map.locator(".peek img").waitFor();
      await assertShows(map, `Group ${row.subclass}`);

      await page.mouse.move(0, 0);
      await map.press("ArrowRight");
      await map.press("Enter");
      await assertShows(page.getByRole("dialog"), row.path, `group ${row.subclass} of`);
    }));

  it("lays heat maps over images, and says how the classifier treats each group", () =>
    visit("model", async (page, run) => {
      await show(page, "Subclasses");
      await assertShows(page.locator("main"), `gets ${percent(run.result.subclasses.model.accuracy)} of`);
      const { groups } = entryOf(run, split);
      assert.equal(groups.length, 3);
      const hottest = await card(page, split)
        .locator(".mean canvas")
        .evaluateAll((canvases) =>
          canvases.map((canvas) => {
            const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            const peak =
              data.findIndex((_, index) => index % 4 === 0 && data[index] > 200 && data[index + 3] > 200) / 4;
            return (
              Math.floor((3 * peak) / canvas.width ** 2) * 3 +
              Math.floor((3 * (peak % canvas.width)) / canvas.width)
            );
          }),
        );
      assert.deepEqual(hottest, [0, 1, 2], "each group's own block speaks for the class");
      await assertShows(
        card(page, split),
        "different evidence",
        `gets ${percent(groups[0].model_accuracy)} of ${groups[0].model_images} right`,
      );
      await card(page, split).locator("button:has(canvas)").first().click();
      await page.getByRole("dialog").locator("canvas").waitFor();
    }));

  it("names a table's columns in place of pictures", () =>
    visit("numbers", async (page, run) => {
      await show(page, "Subclasses");
      const { groups } = entryOf(run, split);
      assert.equal(groups.length, 2);
      for (const [index, { columns }] of groups.entries())
        await assertShows(
          card(page, split).locator(".columns").nth(index),
          ...columns.map(({ name }) => name),
        );
      assert.equal(await page.locator("main img").count(), 0);
    }));

  it("draws the paper's histograms and variances, and claims no error rate for them", () =>
    visit("papers", async (page, { result }) => {
      await show(page, "Cluster sizes");
      for (const [index, { name, clusters, noise, variance }] of result.subclasses.paper.classes.entries()) {
        const bars = await page.locator(".histogram").nth(index).locator("span").allTextContents();
        assert.deepEqual(bars.map(Number), [...clusters.slice(0, 5), noise]);
        await assertShows(page.getByLabel("Variance"), name + variance.toPrecision(3));
      }
      await show(page, "Subclasses");
      await assertShows(page.locator("main"), "has no test of chance");
      assert.doesNotMatch(await page.locator("main").textContent(), /p-value/);
    }));
}
