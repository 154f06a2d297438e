"""Our marks beside the baselines of the LLM-Mutate paper, on its encoder and on the default one."""

from collections.abc import Iterator
from dataclasses import replace

from bench.command import ROOT, Bench, Json
from bench.table import table

PAPER_ENCODER = "timm/vit_base_patch32_clip_224.openai"
SETS = ("birds", "beans", "steel", "kikibouba")
# To keep each run to a few minutes. A phrase costs SigLIP about ten times what it costs CLIP.
BIRD_TOKEN_PASSES = 3600
CHEAP_ROWS = "class-name,by-description,attributes,paper-1,paper-10,nonsense,probe"
NOTE = (
    "Rows with * are told the class names. No LLM ran: the names and descriptions are model-written, and the "
    "paper's search had the lexicon for its mutator."
)


def compared(bench: Bench, name: str) -> Json:
    descriptions = ROOT / f"bench/descriptions/{name}-model-written.csv"
    folder = f"{name}-{bench.encoder.rpartition('/')[2]}"
    options: list[object] = ["--descriptions", descriptions]
    if bench.encoder != PAPER_ENCODER:
        options += ["--rows", CHEAP_ROWS, "--templates", "none"]
    elif name == "birds":
        options += ["--token-passes", BIRD_TOKEN_PASSES]
    part: Json = bench.run(folder, "compare", bench.data / name, *options).result["compare"]
    return part


def interval(estimate: Json, form: str) -> str:
    value, low, high = (form.format(100 * estimate[key]) for key in ("value", "low", "high"))
    return f"{value} ({low} to {high})"


def title(row: Json) -> str:
    return (
        f"{row['title']}{' *' if row['uses_class_names'] else ''}{', templates' if row['templates'] else ''}"
    )


def source(row: Json) -> str:
    return "model-written file" if row["mutator"] == "file" else f"{row['mutator']} {row['model']}".strip()


def set_table(name: str, part: Json) -> str:
    rows = [
        [
            title(row),
            source(row),
            interval(row["accuracy"], "{:.1f}"),
            "" if row["method"] == "ours" else interval(row["ours_minus_row"], "{:+.1f}"),
            f"{row['margin']['score']:.3g} {row['margin']['unit']}",
            f"{row['margin']['probability']:.2f}",
            f"{row['seconds']:.1f}",
        ]
        for row in part["rows"]
        if row["ran"]
    ]
    columns = ["Method", "Phrases by", "Accuracy, %", "Ours less this", "Margin", "In probability", "Seconds"]
    return table(f"{name}, {part['judged_images']} test images", columns, rows, " ".join(part["notes"]))


def overview(encoder: str, parts: dict[str, Json]) -> str:
    by_method = zip(*([row for row in part["rows"] if row["ran"]] for part in parts.values()), strict=True)
    rows = [
        [title(same[0]), source(same[0]), *(interval(row["accuracy"], "{:.0f}") for row in same)]
        for same in by_method
    ]
    return table(f"Accuracy in % with {encoder}", ["Method", "Phrases by", *parts], rows, NOTE)


def tables(bench: Bench) -> Iterator[str]:
    for encoder in dict.fromkeys([PAPER_ENCODER, bench.encoder]):
        parts = {}
        for name in SETS:
            parts[name] = compared(replace(bench, encoder=encoder), name)
            yield set_table(name, parts[name])
        yield overview(encoder, parts)
