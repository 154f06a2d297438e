import assert from "node:assert/strict";
import { it } from "node:test";
import { assertShows, button, card, percent, show } from "../browser.js";
import { awkward } from "../runs.js";

export function marksJourneys(visit) {
  it("opens on the answer, with pictures and no plot", () =>
    visit("demo", async (page, { result }) => {
      const { evaluation, notes, classes } = result.describe;
      const figures = [evaluation.accuracy.value, evaluation.accuracy.low, evaluation.chance].map(percent);
      await assertShows(page.locator(".answer", { hasText: "What tells the classes apart?" }), ...figures);
      await assertShows(page.locator("main"), "96 images in 4 classes", ...evaluation.warnings, ...notes);
      const widths = await page
        .locator(".glance img")
        .evaluateAll((images) =>
          Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth))),
        );
      assert.equal(widths.filter((width) => width > 0).length, classes.length);
      assert.equal(await page.locator("main svg").count(), 0);
      assert.doesNotMatch(await page.locator("footer").textContent(), /sample|no pictures/);
    }));

  it("gives each mark its evidence, and labels those about the photo", () =>
    visit("demo", async (page, { result }) => {
      await show(page, "Field guide");
      assert.ok(result.describe.classes.some((entry) => entry.marks.length > 0));
      for (const { name, subject, marks, right_images, judged_images } of result.describe.classes) {
        await assertShows(card(page, name), subject, `${right_images} of ${judged_images} right`);
        for (const [index, mark] of marks.entries()) {
          const row = card(page, name).locator(".mark-row:has(details)").nth(index);
          await assertShows(row, mark.text, mark.slot, mark.weight.toFixed(1));
          assert.equal(await row.locator("img").count(), mark.strongest.length + mark.weakest.length);
          assert.equal(await row.locator(".phrase .tag").count(), mark.kind === "context" ? 1 : 0);
        }
      }
    }));

  it("tells two chosen classes apart, and keeps the choice over a reload", () =>
    visit("papers", async (page, { result }) => {
      const { classes } = result.describe;
      await show(page, "Two classes");
      await page.getByLabel("This class").selectOption(classes[2].name);
      await page.getByLabel("Against").selectOption(classes[1].name);
      await page.reload();
      for (const [own, rival] of [
        [2, 1],
        [1, 2],
      ]) {
        const expected = classes[own].marks.map(({ against }) => against[rival]).sort((a, b) => b - a);
        await card(page, classes[own].name).waitFor();
        const shown = await card(page, classes[own].name).locator(".telling .meter").allTextContents();
        assert.ok(expected.length > 0);
        assert.deepEqual(shown.map(parseFloat), expected);
      }
    }));

  it("sets accuracy beside the controls", () =>
    visit(
      "odd",
      async (
        page,
        {
          result: {
            describe: { evaluation },
          },
        },
      ) => {
        await show(page, "Accuracy");
        for (const [index, { accuracy }] of [evaluation, ...Object.values(evaluation.controls)].entries()) {
          const row = page.locator(".contenders tbody tr").nth(index);
          await assertShows(row, `${percent(accuracy.value)} (${percent(accuracy.low)} to`);
        }
        assert.equal(await page.locator(".chart circle").count(), 3);
      },
    ));

  it("opens each cell of the confusion matrix to why its images went there", () =>
    visit(
      "papers",
      async (
        page,
        {
          result: {
            describe: { evaluation, reasons },
          },
        },
      ) => {
        await show(page, "Accuracy");
        assert.ok(evaluation.confusion.some(({ label, predicted }) => label !== predicted));
        for (const { label, predicted, images, examples } of evaluation.confusion) {
          const title = `${label} taken for ${label === predicted ? "itself" : predicted}`;
          await page.getByRole("button", { name: `${title}: ${images} image` }).press("Enter");
          const first = page.locator(".mix-up", { hasText: title }).locator(".explained-images > li").first();
          const { rivals } = reasons.find(({ hash }) => hash === examples[0]);
          assert.ok(rivals[0].marks.length > 0);
          await assertShows(
            first,
            predicted,
            `ahead of ${rivals[0].name}`,
            ...rivals[0].marks.map(({ text }) => text),
          );
          await first.getByRole("button").press("Enter");
          await assertShows(page.getByRole("dialog"), label, `ahead of ${rivals[0].name}`);
          await button(page, "Close").press("Enter");
        }
      },
    ));

  it("shows each finding of the audit from both sides", () =>
    visit("demo", async (page, { result }) => {
      const findings = result.describe.context;
      await show(page, "Bias audit");
      const classes = new Set(findings.map((finding) => finding.label)).size;
      await assertShows(page.locator("h1"), classes > 0 ? `give ${classes} class` : "No sign");
      for (const { label, slot, text, share } of findings)
        await assertShows(card(page, label), slot, `${percent(share)} ${text}`);
      const pictures = findings.flatMap((finding) => [...finding.examples, ...finding.counterexamples]);
      assert.equal(await page.locator("main img").count(), pictures.length);
    }));

  it("follows the paper's search from its first phrases to its last, which it does not vouch for", () =>
    visit(
      "papers",
      async (
        page,
        {
          result: {
            describe: { classes, history },
          },
        },
      ) => {
        await show(page, "Evolution");
        await assertShows(
          page.getByLabel("Rounds of the search"),
          ...history.map(({ loss }) => loss.toFixed(3)),
        );
        for (const [label, { name }] of classes.entries()) {
          const steps = card(page, name).locator(".lineage ol > li");
          await assertShows(steps.first(), ...history[0].marks[label]);
          await assertShows(steps.last(), ...history.at(-1).marks[label]);
        }
        await show(page, "Field guide");
        await assertShows(page.locator("main"), "Nothing checked that they are true");
        assert.equal(await page.locator(".meter").count(), 0);
      },
    ));

  it("lists duplicates across the split, skipped files and settings", () =>
    visit("odd", async (page, { result }) => {
      await assertShows(page.locator("main"), "1 test image has a twin", "1 file was skipped");
      await show(page, "Images to check");
      await assertShows(page.locator(".twins"), awkward.file);
      assert.equal(await page.locator(".twins img").count(), 2);
      await show(page, "About this run");
      await assertShows(page.getByLabel("Skipped files"), awkward.missing, result.data.skipped[0].reason);
      await assertShows(page.locator(".facts"), "--phrasesphrases.csv", result.data.fingerprint);
    }));
}
