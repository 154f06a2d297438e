import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { assertShows, executablePath, launch, read, show, viewTitles } from "./browser.js";
import { awkward, awkwardRun, demoRun, editedReport, repository, vectorRun } from "./runs.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const card = (page, name) =>
  page.locator("article", { has: page.getByRole("heading", { name, exact: true }) });

/** Makes 200 classes of the first, each once mistaken for the next. */
function multiplyClasses({ result: { describe: part } }) {
  const names = Array.from({ length: 200 }, (_, index) => `class ${index}`);
  part.classes = names.map((name) => ({ ...part.classes[0], name }));
  part.evaluation.confusion = names.map((label, index) => {
    return { label, predicted: names[(index + 1) % 200], images: 1, examples: [] };
  });
}

describe("report.html", { skip: !executablePath && "there is no chromium on PATH" }, () => {
  let scratch, browser, demo, vectors, odd;

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), "fieldmark-"));
    demo = await demoRun(scratch);
    vectors = await vectorRun(scratch);
    odd = await awkwardRun(scratch, demo);
    browser = await launch();
  });

  after(async () => {
    await browser?.close();
    rmSync(scratch, { recursive: true });
  });

  it("opens on the answer, with pictures and no plot", () =>
    read(browser, demo, async (page) => {
      const { evaluation, notes, classes } = demo.result.describe;
      const figures = [evaluation.accuracy.value, evaluation.accuracy.low, evaluation.chance].map(percent);
      await assertShows(page.locator(".answer").first(), ...figures);
      await assertShows(page.locator("main"), "96 images in 4 classes", ...evaluation.warnings, ...notes);
      const widths = await page
        .locator(".glance img")
        .evaluateAll((images) => images.map((image) => image.naturalWidth));
      assert.equal(widths.filter((width) => width > 0).length, classes.length);
      assert.equal(await page.locator("main svg").count(), 0);
      assert.doesNotMatch(await page.locator("footer").textContent(), /sample|no pictures/);
    }));

  it("gives each mark its evidence, and labels those about the photo", () =>
    read(browser, demo, async (page) => {
      await show(page, "Field guide");
      assert.ok(demo.result.describe.classes.some((entry) => entry.marks.length > 0));
      for (const { name, subject, marks, right_images, judged_images } of demo.result.describe.classes) {
        await assertShows(card(page, name), subject, `${right_images} of ${judged_images} right`);
        for (const [index, mark] of marks.entries()) {
          const row = card(page, name).locator("details").nth(index);
          await assertShows(row, mark.text, mark.slot, mark.weight.toFixed(1));
          assert.equal(await row.locator("img").count(), mark.strongest.length + mark.weakest.length);
          assert.equal(await row.locator(".phrase .tag").count(), mark.kind === "context" ? 1 : 0);
        }
      }
    }));

  it("sets accuracy beside the controls, and opens each mistake", () =>
    read(browser, odd, async (page) => {
      const { evaluation, history } = odd.result.describe;
      await show(page, "Accuracy");
      for (const [index, { accuracy }] of [evaluation, ...Object.values(evaluation.controls)].entries()) {
        const row = page.locator(".controls tbody tr").nth(index);
        await assertShows(row, `${percent(accuracy.value)} (${percent(accuracy.low)} to`);
      }
      assert.equal(await page.locator(".chart circle").count(), 3);
      for (const cell of evaluation.confusion.filter(({ label, predicted }) => label !== predicted)) {
        const title = `${cell.label} taken for ${cell.predicted}`;
        await page.getByRole("button", { name: `${title}: ${cell.images} image` }).press("Enter");
        const pictures = page.locator("[aria-live]", { hasText: title }).locator("figure").first();
        await pictures.waitFor();
        assert.equal(await pictures.locator("img").count(), cell.examples.length);
      }
      await assertShows(
        page.getByLabel("Rounds of the search"),
        ...history.map(({ loss }) => loss.toFixed(3)),
      );
    }));

  it("shows each finding of the audit from both sides", () =>
    read(browser, demo, async (page) => {
      const findings = demo.result.describe.context;
      await show(page, "Bias audit");
      const classes = new Set(findings.map((finding) => finding.label)).size;
      await assertShows(page.locator("h1"), classes > 0 ? `give ${classes} class` : "No sign");
      for (const { label, slot, text, share } of findings)
        await assertShows(card(page, label), slot, `${percent(share)} ${text}`);
      const pictures = findings.flatMap((finding) => [...finding.examples, ...finding.counterexamples]);
      assert.equal(await page.locator("main img").count(), pictures.length);
    }));

  it("reports planted subclasses, the factor once, and a wrong label, from vectors alone", () =>
    read(browser, vectors, async (page) => {
      assert.deepEqual(await viewTitles(page), [
        "Summary",
        "Subclasses",
        "Images to check",
        "About this run",
      ]);
      await assertShows(page.locator(".answer"), "3 of 6 classes hide", "1 class has too few images");
      const kinds = await page.locator(".finding .tag").allTextContents();
      assert.deepEqual(kinds.sort(), ["Hidden groups", "Labels to check", "Recurring groups"]);
      await assertShows(page.locator("footer"), "no pictures");

      await show(page, "Subclasses");
      for (const { name, rank, verdict, strength, smallest_visible } of vectors.result.subclasses.classes) {
        const row = page
          .getByLabel("Verdicts")
          .locator("tbody tr")
          .nth(rank - 1);
        await assertShows(row, name, verdict === "too_few" ? "Too few images" : strength.toFixed(2));
        if (verdict !== "too_few") await assertShows(row.locator("td").last(), `${smallest_visible}`);
      }
      const split = card(page, awkward.labels[0]);
      await assertShows(split, "Group 1 · 50 images", "Group 2 · 30 images", awkward.column, awkward.site);
      await assertShows(split.locator(".node").first(), "The whole class: 80 images");
      assert.doesNotMatch(await page.locator("main").textContent(), /\bpure\b|no phrase fits/);

      await show(page, "Images to check");
      await assertShows(page.locator("main"), "Labelled plain, looks like other", awkward.file);
    }));

  it("lists duplicates across the split, skipped files and settings", () =>
    read(browser, odd, async (page) => {
      await assertShows(page.locator("main"), "1 test image has a twin", "1 file was skipped");
      await show(page, "Images to check");
      await assertShows(page.locator(".twins"), awkward.file);
      assert.equal(await page.locator(".twins img").count(), 2);
      await show(page, "About this run");
      await assertShows(page.getByLabel("Skipped files"), awkward.missing, odd.result.data.skipped[0].reason);
      await assertShows(page.locator(".facts"), "--phrasesphrases.csv", odd.result.data.fingerprint);
    }));

  it("keeps labels, paths and phrases as text, and fits a narrow window, in every view", async () => {
    for (const run of [odd, vectors, demo]) {
      await read(browser, run, async (page) => {
        await page.setViewportSize({ width: 360, height: 640 });
        for (const title of await viewTitles(page)) {
          await show(page, title);
          assert.equal(
            await page.locator("#app :is(script, s, u, marquee, img:not([src^='data:']))").count(),
            0,
          );
          assert.doesNotMatch(await page.locator("main").textContent(), /undefined|NaN|\[object/);
          assert.ok(
            await page.evaluate(() => document.documentElement.scrollWidth <= 360),
            `${title} is too wide`,
          );
        }
      });
    }
  });

  it("follows a link to a class by keyboard, whatever its name, and goes back", () =>
    read(browser, odd, async (page) => {
      for (const name of awkward.labels) {
        await page.locator(".glance").getByRole("link", { name, exact: true }).press("Enter");
        assert.equal(await page.locator("article:focus h2").textContent(), name);
        await page.goBack();
      }
    }));

  it("shows a phrase as it was written, and a group that none fits", () => {
    const run = editedReport(vectors, "named", ({ result }) => {
      const { groups } = result.subclasses.classes.find(({ name }) => name === awkward.labels[0]);
      groups[0].marks = [
        { text: awkward.phrase, slot: "", kind: "context", support: 0.8, support_elsewhere: 0.1 },
      ];
      groups[1].marks = [];
    });
    return read(browser, run, async (page) => {
      await show(page, "Subclasses");
      await assertShows(
        card(page, awkward.labels[0]),
        `${awkward.phrase} context`,
        "80% here, 10%",
        "no phrase fits",
      );
    });
  });

  it("offers the best split of an unsure class, after the firm findings", () => {
    const run = editedReport(vectors, "unsure", ({ result }) => {
      const entry = result.subclasses.classes.find(({ name }) => name === awkward.labels[0]);
      Object.assign(entry, {
        verdict: "unsure",
        strength: 1,
        best_split: entry.groups,
        groups: [],
        follows: [],
      });
    });
    return read(browser, run, async (page) => {
      await assertShows(page.locator(".finding").last(), "Unsure", awkward.labels[0]);
      await page.locator(".finding a").last().click();
      await assertShows(page.locator("article:focus"), "Side 1 · 50 images", "Side 2 · 30 images");
    });
  });

  it("holds no absolute path", () => {
    for (const run of [demo, vectors, odd]) {
      const html = readFileSync(run.report, "utf8");
      for (const folder of [scratch, repository])
        assert.ok(!html.includes(folder), `${run.report} names ${folder}`);
    }
  });

  it("puts a warning first, and says when the pictures are a sample", () => {
    const run = editedReport(demo, "poor", (data) => {
      const { evaluation } = data.result.describe;
      evaluation.balanced_accuracy.low = evaluation.chance;
      evaluation.warnings = ["Nothing beats chance."];
      data.thumbnails = Object.fromEntries(Object.entries(data.thumbnails).slice(0, 5));
    });
    return read(browser, run, async (page) => {
      await assertShows(page.locator(".headline").first(), "No phrases were found");
      await assertShows(page.locator(".notice").first(), "Nothing beats chance.");
      await assertShows(page.locator("footer"), "a sample of its pictures: 5 of");
    });
  });

  it("pages and searches 200 classes, and prints them all", () =>
    read(browser, editedReport(demo, "many", multiplyClasses), async (page) => {
      await show(page, "Accuracy");
      await assertShows(page.locator(".matrix caption"), "20 of 200 classes");
      await page.getByLabel("Find a class").fill("class 199");
      await page.getByText("class 198 taken for class 199").waitFor();

      await show(page, "Field guide");
      await page.getByRole("button", { name: "Show 24 more of 176" }).press("Enter");
      await card(page, "class 47").waitFor();
      const printed = await page.evaluate(() => {
        dispatchEvent(new Event("beforeprint"));
        return document.querySelectorAll("article").length;
      });
      assert.equal(printed, 200);
    }));
});
