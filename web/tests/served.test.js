import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, it } from "node:test";
import {
  assertAccessible,
  assertShows,
  button,
  card,
  executablePath,
  launch,
  percent,
  read,
  show,
  viewTitles,
} from "./browser.js";
import { journeys } from "./journeys.js";
import { allRuns, awkward, call, command, readCsv } from "./runs.js";

const [first] = awkward.labels;

/** Serves `scratch` on a free port. */
async function serve(scratch) {
  const env = { ...process.env, FIELDMARK_CACHE: join(scratch, "cache"), HF_HUB_OFFLINE: "1" };
  const server = spawn(command, ["serve", scratch, "--quiet"], { env, stdio: ["ignore", "pipe", "ignore"] });
  for await (const address of createInterface(server.stdout)) return { server, address };
  throw new Error("fieldmark serve printed no address");
}

const headline = (page, text) => page.locator("[role=status] h2", { hasText: text }).waitFor();

const picturesLoaded = (page) =>
  page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));

/** In light and dark, and in a narrow window. */
async function assertUsable(page) {
  await assertAccessible(page);
  const wide = page.viewportSize();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 700 });
  await assertAccessible(page);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(wide);
}

/** For a journey in which the server refuses one request. The browser logs that, and there is no other fault. */
const refusedOnce = (journey, status) =>
  assert.rejects(journey, (failure) => {
    if (!Array.isArray(failure.actual)) throw failure;
    assert.match(failure.actual.join("\n"), new RegExp(`^Failed to load resource.* status of ${status} .*$`));
    return true;
  });

describe("fieldmark serve", { skip: !executablePath && "there is no chromium on PATH" }, () => {
  let scratch, browser, runs, served;
  const addressOf = (name) => `${served.address}&${new URLSearchParams({ run: name })}`;

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), "fieldmark-"));
    runs = await allRuns(scratch);
    served = await serve(scratch);
    for (const run of Object.values(runs)) run.address = addressOf(run.name);
    browser = await launch();
  });

  after(async () => {
    await browser?.close();
    if (served?.server.kill()) await once(served.server, "exit");
    rmSync(scratch, { recursive: true });
  });

  journeys(() => ({ browser, runs }));

  it("lists every sort of run beside a broken one, and opens one by keyboard", () => {
    const name = `<b>old & "odd" #1?/%41`;
    cpSync(runs.demo.folder, join(scratch, name), { recursive: true });
    mkdirSync(join(scratch, "broken"));
    writeFileSync(join(scratch, "broken/result.json"), `{"format": 1, "fieldmark": "0.1.0", <s>`);
    return read(browser, served, async (page) => {
      const row = (text) => page.locator("tr", { has: page.getByRole("link", { name: text, exact: true }) });
      const { evaluation, seconds } = runs.demo.result.describe;
      await assertShows(
        row("demo"),
        "96 images",
        percent(evaluation.accuracy.value),
        seconds.total.toFixed(1),
      );
      await assertShows(row("pixels"), "2 labels split");
      await assertShows(row("model"), percent(runs.model.result.subclasses.model.accuracy));
      await assertShows(row("bridge"), "3 merged pairs");
      await assertShows(row("compare"), "methods compared");
      await assertShows(
        page.getByRole("group", { name: "Runs that cannot be opened" }),
        "broken",
        "cannot read",
      );
      await assertUsable(page);
      await row(name).getByRole("link").press("Enter");
      await page.locator("nav a", { hasText: "Try a phrase" }).waitFor();
      await page.getByRole("link", { name: "All runs" }).click();
      await row("demo").waitFor();
    });
  });

  it("says why a run cannot be opened", () =>
    refusedOnce(
      read(browser, { address: addressOf("<s>gone") }, (page) =>
        assertShows(page.getByRole("alert"), `no run named "<s>gone"`),
      ),
      404,
    ));

  it("opens an image at full size, and the raw JSON", () =>
    read(browser, runs.demo, async (page) => {
      await show(page, "Field guide");
      await page.locator("button.picture").first().click();
      await page.waitForFunction(() => document.querySelector("dialog img")?.naturalWidth > 144);
      await page.keyboard.press("Escape");
      await show(page, "Files");
      await assertUsable(page);
      const link = await page.getByRole("link", { name: "result.json" }).evaluate((element) => element.href);
      assert.deepEqual(
        await page.evaluate(async (href) => (await fetch(href)).json(), link),
        runs.demo.result,
      );
      assert.deepEqual(await page.context().cookies(), []);
    }));

  it("shows the report's own pictures where the data has gone", () => {
    const { folder } = runs.demo;
    cpSync(folder, join(scratch, "bare"), { recursive: true, filter: (file) => !file.endsWith("creatures") });
    return read(browser, { address: addressOf("bare") }, async (page) => {
      await show(page, "Field guide");
      await page.locator("button.picture").first().click();
      await picturesLoaded(page);
      await page.keyboard.press("Escape");
      await show(page, "Files");
      await assertShows(page.locator("main"), "were not found", "--data");
    });
  });

  it("clusters again by level, eps and method, and says when there is no guarantee", () =>
    read(browser, runs.blocks, async (page) => {
      const main = page.locator("main");
      await show(page, "Cluster again");
      await headline(page, "2 of 3 classes");
      await assertShows(card(page, first), "3 groups", "50 images", "40 images", "30 images");
      assert.doesNotMatch(await main.textContent(), /guarantee/);
      await page.getByLabel("Level").selectOption("1");
      await card(page, first).getByText("2 groups").waitFor();

      await page.getByLabel("Method").selectOption("paper");
      await page.getByLabel("eps", { exact: true }).fill("1000");
      await headline(page, "0 of 3 classes");
      await assertShows(main, "No error-rate guarantee", "Variance in each class");
      await page.getByLabel("eps", { exact: true }).fill("0.000001");
      await card(page, first).getByText("In no group").waitFor();
      await button(page, "Automatic eps").click();
      await headline(page, "2 of 3 classes");
      await page.getByRole("slider").press("ArrowRight");
      assert.ok(Number(await page.getByLabel("eps", { exact: true }).inputValue()) > 0);
      await picturesLoaded(page);
      await assertUsable(page);

      await page.getByLabel("Method").selectOption("mixture");
      await main.getByText("Variance in each class").waitFor({ state: "detached" });
      await assertShows(main, "No error-rate guarantee");
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("link", { name: "Download these groups" }).click(),
      ]);
      const rows = readCsv(await download.path()).filter((row) => row.class === first);
      assert.deepEqual([rows.length, new Set(rows.map((row) => row.group)).size], [120, 3]);
      assert.deepEqual(JSON.parse(readFileSync(join(runs.blocks.folder, "result.json"))), runs.blocks.result);
    }));

  it("tries typed phrases, and warns that many tries flatter", () =>
    read(browser, runs.odd, async (page) => {
      const main = page.locator("main");
      assert.ok(!(await viewTitles(page)).includes("Cluster again"));
      await show(page, "Try a phrase");
      const phrase = page.getByLabel("Phrase", { exact: true });
      await phrase.fill("no spots");
      await phrase.press("Enter");
      await headline(page, "cannot be put to the truth rule");
      await assertShows(main, "negation", "Without the phrase", "held out");
      await phrase.fill(awkward.phrase);
      await page.getByLabel("Alternatives").fill("<u>stripes</u>; a plain coat");
      await button(page, "Try it").click();
      await headline(page, awkward.phrase);
      await assertShows(main, first, "2 phrases have now been tried");
      await picturesLoaded(page);
      assert.equal(await main.locator("img").count(), 32);
      assert.equal(await main.locator("s, u, script").count(), 0);
      await assertUsable(page);
    }));

  it("classifies a chosen or dropped image as predict does", () =>
    read(browser, runs.odd, async (page) => {
      const file = join(scratch, "copies", awkward.file);
      await call(scratch, "predict", runs.odd.folder, file, "-o", join(scratch, "predicted.csv"));
      const [{ predicted, runner_up }] = readCsv(join(scratch, "predicted.csv"));
      await show(page, "Classify");
      await page.locator("input[type=file]").setInputFiles(file);
      await headline(page, predicted);
      await assertShows(page.locator(".classified"), awkward.file, `Why ${predicted} and not ${runner_up}`);
      const dataTransfer = await page.evaluateHandle(
        (bytes) => {
          const dropped = new DataTransfer();
          dropped.items.add(new File([Uint8Array.from(bytes)], "dropped.jpg"));
          return dropped;
        },
        [...readFileSync(file)],
      );
      await page.locator("h1").dispatchEvent("drop", { dataTransfer });
      await page.getByText("dropped.jpg").waitFor();
      await picturesLoaded(page);
      await assertUsable(page);
    }));

  it("says why a file cannot be classified", () =>
    refusedOnce(
      read(browser, runs.demo, async (page) => {
        await show(page, "Classify");
        await page.locator("input[type=file]").setInputFiles(join(scratch, "phrases.csv"));
        await assertShows(page.getByRole("alert"), "not a JPEG");
      }),
      422,
    ));

  it("does not save over decisions that were made elsewhere meanwhile", async () => {
    const file = join(runs.blocks.folder, "decisions.json");
    const byHand = JSON.stringify({ format: 1, decisions: [{ action: "reject", images: ["00000000"] }] });
    const journey = read(browser, runs.blocks, async (page) => {
      await show(page, "Subclasses");
      writeFileSync(file, byHand);
      await button(card(page, first), "Reject").first().click();
      await page.getByText("changed by hand or in another tab").waitFor();
      assert.equal(readFileSync(file, "utf8"), byHand);
    });
    await refusedOnce(journey, 409).finally(() => rmSync(file, { force: true }));
  });
});
