import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { assertShows, button, card, executablePath, launch, read, show, viewTitles } from "./browser.js";
import { journeys } from "./journeys.js";
import { assertExportsAlike } from "./journeys/decisions.js";
import { allRuns, awkward, call, editedReport, readCsv, repository, seededUniform } from "./runs.js";

/** Makes 200 classes of the first, each once mistaken for the next. */
function multiplyClasses({ result: { describe: part } }) {
  const names = Array.from({ length: 200 }, (_, index) => `class ${index}`);
  part.classes = names.map((name) => ({ ...part.classes[0], name }));
  part.evaluation.confusion = names.map((label, index) => {
    return { label, predicted: names[(index + 1) % 200], images: 1, examples: [] };
  });
}

/** Decisions as no careful person would write them: overlapping, at odds, and naming images that are gone. */
function randomDecisions(hashes, uniform) {
  const pick = (values) => values[Math.floor(uniform() * values.length)];
  const images = () => {
    const start = Math.floor(uniform() * hashes.length);
    const named = hashes.slice(start, start + pick([1, 2, 5, 30]));
    return [...named.map((hash) => hash.slice(0, pick([8, 12, 64]))), ...pick([[], [], ["00000000"]])];
  };
  const label = () => pick(["plain", " two  words", "-1", "-x", "+a,b", "＝é", `${awkward.labels[0]}-1`]);
  const makers = [
    () => ({ action: "rename", images: images(), label: label() }),
    () => ({ action: "merge", groups: [images(), images()], label: label() }),
    () => ({ action: "reject", images: images() }),
    () => ({ action: "move", images: images(), label: label() }),
    () => ({ action: "move", images: images(), with: images() }),
  ];
  return Array.from({ length: 8 }, () => pick(makers)());
}

describe("report.html", { skip: !executablePath && "there is no chromium on PATH" }, () => {
  let scratch, browser, runs, demo, vectors;

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), "fieldmark-"));
    runs = await allRuns(scratch);
    ({ demo, vectors } = runs);
    browser = await launch();
  });

  after(async () => {
    await browser?.close();
    rmSync(scratch, { recursive: true });
  });

  /** A copy of a run, with its report made anew. */
  async function copied(source, name, decisions) {
    const folder = join(scratch, name);
    cpSync(source, folder, { recursive: true });
    if (decisions) writeFileSync(join(folder, "decisions.json"), decisions);
    await call(scratch, "report", folder);
    return { folder, report: join(folder, "report.html") };
  }

  journeys(() => ({ browser, runs }));

  it("offers only the views that a run has something for", () =>
    read(browser, vectors, async (page) => {
      assert.deepEqual(await viewTitles(page), [
        "Summary",
        "Subclasses",
        "Images to check",
        "Your decisions",
        "About this run",
      ]);
      await assertShows(page.locator("footer"), "no pictures");
    }));

  it("relabels as the command does, whatever the decisions", async () => {
    const hashes = readCsv(join(vectors.folder, "images.csv")).map(({ hash }) => hash);
    const uniform = seededUniform();
    for (let round = 0; round < 4; ++round) {
      const decisions = randomDecisions(hashes, uniform);
      const run = await copied(vectors.folder, `random-${round}`, JSON.stringify({ format: 1, decisions }));
      await read(browser, run, (page) => assertExportsAlike(page, run));
    }
  });

  it("opens a run of format 1, with its decisions", async () => {
    const run = await copied(join(repository, "tests/fixtures/run-format-1"), "old");
    await read(browser, run, async (page) => {
      for (const title of await viewTitles(page)) await show(page, title);
      await show(page, "Your decisions");
      await assertShows(page.getByLabel("New labels"), "first kind", "pevolal-2");
    });
  });

  it("says when the run's decisions cannot be read", async () =>
    read(browser, await copied(vectors.folder, "broken", "{"), async (page) => {
      await show(page, "Your decisions");
      await assertShows(page.locator(".notice"), "decisions.json cannot be read");
    }));

  it("says when the browser will not keep decisions", () =>
    read(browser, vectors, async (page) => {
      await page.evaluate(() => {
        Storage.prototype.setItem = () => {
          throw new Error("full");
        };
      });
      await show(page, "Subclasses");
      await button(page, "Reject").first().click();
      await page.getByText("This browser will not keep them").waitFor();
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

  it("shows the part of a picture that a model saw", () => {
    const run = editedReport(demo, "cropped", ({ result }) => {
      result.describe.framing = { by: "model", upright: false, crop: { width: 0.5, height: 0.25 } };
    });
    return read(browser, run, async (page) => {
      await page.locator("button.picture").first().click();
      await assertShows(page.locator(".seen"), "The model saw only this part", "not turned");
      const [frame, image] = await Promise.all(
        ["div", "img"].map((part) => page.locator(`.seen ${part}`).boundingBox()),
      );
      const shares = [
        frame.width / image.width,
        frame.height / image.height,
        (frame.x - image.x) / image.width,
        (frame.y - image.y) / image.height,
      ];
      assert.deepEqual(shares, [0.5, 0.25, 0.25, 0.375]);
    });
  });

  it("says that its table cannot place files outside the data's folder", () => {
    const run = editedReport(demo, "outside", ({ images }) => images.folder.values.fill(".../", 0, 1));
    return read(browser, run, async (page) => {
      await show(page, "Your decisions");
      await assertShows(page.locator(".downloads"), "a name alone for 24 images");
    });
  });

  it("holds no absolute path", () => {
    for (const run of Object.values(runs)) {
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
      data.pictures.held = 5;
    });
    return read(browser, run, async (page) => {
      await assertShows(page.locator(".headline").last(), "No phrases were found");
      await assertShows(page.locator(".notice").first(), "Nothing beats chance.");
      await assertShows(page.locator("footer"), "a sample of its pictures: 5 of");
    });
  });

  it("pages and searches 200 classes, and prints them all", () =>
    read(browser, editedReport(demo, "many", multiplyClasses), async (page) => {
      await show(page, "Accuracy");
      await assertShows(page.locator(".matrix caption"), "20 of 200 classes");
      await page.getByLabel("Find a class").fill("class 199");
      await page.locator(".commonest").getByText("class 198 taken for class 199").waitFor();

      await show(page, "Field guide");
      await page.getByRole("button", { name: "Show 12 more of 188" }).press("Enter");
      await card(page, "class 23").waitFor();
      const printed = await page.evaluate(() => {
        dispatchEvent(new Event("beforeprint"));
        return document.querySelectorAll("article").length;
      });
      assert.equal(printed, 200);
    }));
});
