// Real runs of the built command, in a scratch folder.

import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const command = resolve(process.env.FIELDMARK ?? join(repository, ".venv/bin/fieldmark"));
const encoder = join(repository, "tests/fixtures/tiny-siglip");

/** Texts that would end an attribute or the page's data, or add an element, if they were not kept as text. */
export const awkward = {
  labels: [
    `</script><script>document.title="x"</script>`,
    `<img src=x onerror="alert(1)"> & 'co' 100%`,
    "__proto__",
  ],
  column: "<u>site</u>",
  site: `<marquee>"north"`,
  phrase: "<s>spots</s></script>",
  file: `<img src=y> "it's".jpg`,
  missing: "<s>gone</s></script>.jpg",
};

/** Runs the command with the cache in `scratch`, and no way to download. */
export function call(scratch, ...words) {
  const env = { ...process.env, FIELDMARK_CACHE: join(scratch, "cache"), HF_HUB_OFFLINE: "1" };
  return promisify(execFile)(command, words, { env });
}

async function fieldmark(scratch, name, ...words) {
  const folder = join(scratch, name);
  await call(scratch, ...words, "-o", folder, "--encoder", encoder, "--quiet");
  const result = JSON.parse(readFileSync(join(folder, "result.json"), "utf8"));
  return { name, folder, result, report: join(folder, "report.html") };
}

/** The rows of a CSV file, each by its columns' names. */
export function readCsv(file) {
  const rows = [[]];
  for (const [, quoted, plain, end] of new TextDecoder()
    .decode(readFileSync(file))
    .matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "\n") rows.push([]);
  }
  const [names, ...body] = rows.slice(0, -1);
  return body.map((cells) => Object.fromEntries(names.map((name, column) => [name, cells[column]])));
}

function writeCsv(file, rows) {
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  writeFileSync(file, rows.map((row) => row.map(quoted).join(",") + "\n").join(""));
  return file;
}

function writeNpy(file, rows) {
  const shape = `(${rows.length}, ${rows[0].length})`;
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': ${shape}, }`.padEnd(117) + "\n";
  const values = Buffer.from(new Float32Array(rows.flat()).buffer);
  writeFileSync(file, Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"), values]));
  return file;
}

/** Draws between 0 and 1, the same in every run. */
export function seededUniform() {
  let state = 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function seededNormal() {
  const uniform = seededUniform();
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

export const demoRun = (scratch) => fieldmark(scratch, "demo", "demo", "--classes", "4", "--per-class", "24");

/**
 * Vectors with no images. The first label hides two groups, which follow a column; the next two divide alike,
 * as a recurring factor; one row of "plain" belongs to "other"; and "rare" is too small to judge.
 */
export function vectorRun(scratch) {
  const normal = seededNormal();
  const rows = [["path", "label", awkward.column]];
  const vectors = [];
  const add = (count, label, axes, site = "south") => {
    for (let index = 0; index < count; ++index) {
      rows.push([`${rows.length} ${awkward.file}`, label, site]);
      vectors.push(Array.from({ length: 24 }, (_, axis) => normal() + (axes.includes(axis) ? 20 : 0)));
    }
  };
  add(50, awkward.labels[0], [0]);
  add(30, awkward.labels[0], [0, 10], awkward.site);
  for (const label of [1, 2]) {
    add(40, awkward.labels[label], [label]);
    add(30, awkward.labels[label], [label, 11]);
  }
  add(60, "plain", [3]);
  add(1, "plain", [4]);
  add(60, "other", [4]);
  add(5, "rare", [5]);
  const features = writeNpy(join(scratch, "vectors.npy"), vectors);
  return fieldmark(
    scratch,
    "vectors",
    "subclasses",
    writeCsv(join(scratch, "vectors.csv"), rows),
    "--features",
    features,
  );
}

/** The demo's drawings by absolute path under awkward labels, with a missing file and a copy across the split. */
export function awkwardRun(scratch, demo) {
  const rows = [["path", "label", "split"]];
  for (const [index, label] of awkward.labels.entries()) {
    const folder = join(demo.folder, "creatures", demo.result.describe.classes[index].name);
    for (const [place, file] of readdirSync(folder).entries())
      rows.push([join(folder, file), label, place < 18 ? "train" : "test"]);
  }
  mkdirSync(join(scratch, "copies"));
  writeFileSync(join(scratch, "copies", awkward.file), readFileSync(rows[1][0]));
  rows.push([join(scratch, "copies", awkward.file), awkward.labels[0], "test"]);
  rows.push([awkward.missing, awkward.labels[0], "train"]);
  const phrases = [["phrase"], ...Array.from({ length: 20 }, (_, index) => [`${index} ${awkward.phrase}`])];
  const table = writeCsv(join(scratch, "awkward.csv"), rows);
  return fieldmark(
    scratch,
    "awkward",
    "describe",
    table,
    "--phrases",
    writeCsv(join(scratch, "phrases.csv"), phrases),
  );
}

/** Grey images, each with one bright block. The first label hides three places of it, and the second two. */
function blockTable(scratch) {
  const normal = seededNormal();
  const rows = [["path", "label"]];
  const add = (count, label, place) => {
    for (let index = 0; index < count; ++index) {
      const isBright = (pixel) => 3 * Math.floor(pixel / 48) + Math.floor((pixel % 12) / 4) === place;
      const pixels = Uint8ClampedArray.from(
        { length: 144 },
        (_, pixel) => (isBright(pixel) ? 210 : 40) + 12 * normal(),
      );
      const path = `blocks/=${rows.length}.pgm`;
      writeFileSync(join(scratch, path), Buffer.concat([Buffer.from("P5 12 12 255\n"), Buffer.from(pixels)]));
      rows.push([path, label]);
    }
  };
  mkdirSync(join(scratch, "blocks"));
  [50, 40, 30].forEach((count, place) => add(count, awkward.labels[0], place));
  [50, 40].forEach((count, place) => add(count, awkward.labels[1], 3 + place));
  add(50, awkward.labels[2], 5);
  return writeCsv(join(scratch, "blocks.csv"), rows);
}

/** Numbers with no images. The first label's two groups each have a column of their own. */
function numberTable(scratch) {
  const normal = seededNormal();
  const rows = Array.from({ length: 240 }, (_, row) => [
    awkward.labels[Math.max((row % 4) - 1, 0)],
    ...[0, 1, 2, 3].map((column) => (normal() + (column === row % 4 ? 20 : 0)).toFixed(2)),
  ]);
  return writeCsv(join(scratch, "numbers.csv"), [["label", awkward.column, "b", "c", "d"], ...rows]);
}

/** One run of each sort that the viewer shows, each a folder of `scratch`. */
export async function allRuns(scratch) {
  const demo = await demoRun(scratch);
  const odd = await awkwardRun(scratch, demo);
  const blocks = blockTable(scratch);
  const explained = ["--view", "explanations"];
  const onPixels = ["--train-on", "pixels"];
  const phrases = ["--phrases", join(scratch, "phrases.csv")];
  const briefly = ["--pretraining", "4", "--generations", "4"];
  await fieldmark(scratch, "papers", "subclasses", blocks, ...explained, ...onPixels, "--cluster", "paper");
  return {
    demo,
    odd,
    vectors: await vectorRun(scratch),
    blocks: await fieldmark(scratch, "pixels", "subclasses", blocks, "--view", "pixels"),
    model: await fieldmark(scratch, "model", "subclasses", blocks, ...explained, ...onPixels),
    numbers: await fieldmark(
      scratch,
      "numbers",
      "subclasses",
      numberTable(scratch),
      "--feature-columns",
      "all",
      ...explained,
    ),
    papers: await fieldmark(
      scratch,
      "papers",
      "describe",
      blocks,
      "--search",
      "paper",
      ...phrases,
      ...briefly,
    ),
    compare: await fieldmark(
      scratch,
      "compare",
      "compare",
      join(scratch, "awkward.csv"),
      ...phrases,
      ...briefly,
    ),
    bridge: await fieldmark(scratch, "bridge", "bridge", blocks, ...onPixels),
  };
}

/** A copy of a run's report with its data changed, for cases that would take too long to run. */
export function editedReport(run, name, edit) {
  const html = readFileSync(run.report, "utf8").replace(/(?<=id="data">).*?(?=<\/script>)/s, (json) => {
    const data = JSON.parse(json);
    edit(data);
    return JSON.stringify(data).replaceAll("<", "\\u003c");
  });
  const report = join(run.folder, `${name}.html`);
  writeFileSync(report, html);
  return { report };
}
