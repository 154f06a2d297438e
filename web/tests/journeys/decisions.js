import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { it } from "node:test";
import { assertShows, button, card, show } from "../browser.js";
import { awkward, call, readCsv } from "../runs.js";

const [first, second, third] = awkward.labels;
const formula = `=HYPERLINK("x", '<s>y</s>')`;

const group = (page, label, number) =>
  card(page, label)
    .locator(".group")
    .nth(number - 1);

async function downloaded(page, run, name) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, `Download ${name}`).click(),
  ]);
  assert.equal(download.suggestedFilename(), name);
  const file = join(dirname(run.folder), `downloaded-${name}`);
  copyFileSync(await download.path(), file);
  return file;
}

/** Downloads both files, checks the table against the command's, and counts its labels. */
export async function assertExportsAlike(page, run) {
  await show(page, "Your decisions");
  const decisions = await downloaded(page, run, "decisions.json");
  const ours = readCsv(await downloaded(page, run, "relabelled.csv"));
  const exported = join(dirname(run.folder), "exported.csv");
  await call(dirname(run.folder), "export", run.folder, "-o", exported, "--decisions", decisions);
  const shared = ({ path, label, old_label, machine_label, person_label, confidence }) =>
    [path, label, old_label, machine_label, person_label, confidence].join("|");
  assert.deepEqual(ours.map(shared), readCsv(exported).map(shared));
  assert.ok(ours.flatMap(Object.values).every((cell) => !/^([=@]|[+-]\D)/.test(cell)));
  if (run.address)
    assert.deepEqual(
      JSON.parse(readFileSync(join(run.folder, "decisions.json"))),
      JSON.parse(readFileSync(decisions)),
    );
  const counts = new Map();
  for (const { label } of ours) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}

/** Waits until so many decisions are safe. */
const settled = (page, text) =>
  page.locator(".decision-bar", { hasText: new RegExp(`^${text}\\. (Saved beside|Kept in)`) }).waitFor();

async function rename(page, label, number, name) {
  await button(group(page, label, number), "Rename").press("Enter");
  await page.keyboard.type(name);
  await page.keyboard.press("Enter");
}

export function decisionJourneys(visit) {
  /** Leaves the run as it was found. */
  const decide = (name, check) =>
    visit(name, async (page, run) => {
      try {
        await check(page, run);
        assert.equal(existsSync(join(run.folder, "decisions.json")), run.address !== undefined);
      } finally {
        rmSync(join(run.folder, "decisions.json"), { force: true });
      }
    });

  it("renames, merges, rejects and moves, and downloads what the command would export", () =>
    decide("blocks", async (page, run) => {
      await show(page, "Subclasses");
      await rename(page, first, 1, "a slip");
      await rename(page, first, 1, `  ${formula}`);
      assert.equal(await page.locator(":focus").textContent(), "Rename");
      await assertShows(group(page, first, 1), "Renamed", `Becomes ${formula}`);

      await button(group(page, first, 2), "Merge").click();
      await page.getByLabel("Merge with").selectOption({ label: `${second}-2 (group 2 of ${second})` });
      await page.getByLabel("New label").fill("joined");
      await button(page.getByRole("dialog"), "Merge").click();
      await button(group(page, first, 3), "Reject").click();

      await button(group(page, second, 1), "Move images").click();
      for (const index of [0, 1]) await page.getByRole("dialog").getByRole("checkbox").nth(index).check();
      await page.getByLabel("Move to").selectOption({ label: `${formula} (group 1 of ${first})` });
      await button(page, "Move").click();
      await assertShows(group(page, second, 1), "2 moved out");

      await group(page, first, 2).locator("button.picture").first().click();
      await page.getByLabel("Move to").selectOption({ label: third });
      await button(page, "Move").click();
      await page.keyboard.press("Escape");
      await settled(page, "5 decisions");

      const counts = [
        [`'${formula}`, 52],
        ["joined", 79],
        [first, 30],
        [`${second}-1`, 48],
        [third, 51],
      ];
      assert.deepEqual(await assertExportsAlike(page, run), new Map(counts));
    }));

  it("undoes and redoes, across a reload", () =>
    decide("blocks", async (page) => {
      await show(page, "Subclasses");
      await rename(page, first, 1, "one");
      await button(group(page, first, 2), "Reject").click();
      await settled(page, "2 decisions");
      await page.reload();
      await assertShows(card(page, first), "Becomes one", "Rejected");

      await button(page, "Undo").click();
      await page.keyboard.press("Control+z");
      await settled(page, "0 decisions");
      await page.reload();
      await assertShows(group(page, first, 1), `Becomes ${first}-1`);
      await button(page, "Redo").click();
      await settled(page, "1 decision");
      await assertShows(card(page, first), "Becomes one", `Becomes ${first}-2`);
    }));

  it("corrects a label that looks wrong, with no pictures", () =>
    decide("vectors", async (page, run) => {
      await show(page, "Images to check");
      await button(page, "Relabel as other").click();
      await settled(page, "1 decision");
      const counts = await assertExportsAlike(page, run);
      assert.deepEqual([counts.get("plain"), counts.get("other")], [60, 61]);
    }));

  it("starts from the run's own decisions, and keeps their notes", () =>
    visit("blocks", async (page, run) => {
      const file = join(run.folder, "decisions.json");
      const rebuild = () => call(dirname(run.folder), "report", run.folder);
      const { typical } = run.result.subclasses.classes.find(({ name }) => name === first).groups[0];
      const images = typical.map((hash) => hash.slice(0, 8).toUpperCase());
      const decisions = [{ action: "rename", images, label: "by hand", note: awkward.phrase }];
      writeFileSync(file, JSON.stringify({ format: 1, decisions }));
      try {
        await rebuild();
        await page.reload();
        await show(page, "Subclasses");
        await assertShows(group(page, first, 1), "Becomes by hand");
        await button(group(page, first, 2), "Reject").click();
        await settled(page, "2 decisions");
        assert.equal((await assertExportsAlike(page, run)).get("by hand"), 50);
        await assertShows(page.locator(".decision").first(), awkward.phrase);
      } finally {
        rmSync(file);
        await rebuild();
      }
    }));
}
