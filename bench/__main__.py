"""Prints each section's tables as Markdown, and saves them in build/bench/SECTION.md."""

import argparse
import importlib
import shutil
import sys
import time
from pathlib import Path

from bench.command import DEFAULT_ENCODER, ROOT, Bench
from bench.machine import describe_machine

USUAL_SECTIONS = (
    *("speed", "merging", "cold", "marks", "truth", "drawn", "subclasses", "nulls", "scale"),
    *(
        "explain",
        "train",
        "bridge",
        "beyond",
        "clip",
        "compare",
        "viewer",
        "serve",
        "feeding",
        "python",
        "cluster",
    ),
    "size",
)
# CIFAR-10 confirms a finished method. Run routinely, it would become one more development set.
SECTIONS = (*USUAL_SECTIONS, "faults", "cifar")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m bench", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("sections", nargs="*", default=USUAL_SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    add("--data", type=Path, default=ROOT.parent / "shared/data", help="the folder of image sets")
    add("--output", type=Path, default=ROOT / "build/bench", help="the folder for tables and runs")
    add("--encoder", default=DEFAULT_ENCODER, help="a SigLIP or CLIP model, by name or folder")
    add("--peer-seconds", type=positive, default=600, help="after this, a timed peer is extrapolated")
    add("--peer-seeds", type=positive, default=2, help="how many seeds of merged birds the peers get")
    add("--peer-null-sets", type=positive, default=8, help="how many sets of single blobs the peers get")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section is called {', '.join(sorted(unknown))}; there are {', '.join(SECTIONS)}")
    return arguments


def run_section(name: str, arguments: argparse.Namespace) -> None:
    """A section is a module whose `tables` yields Markdown. Only those asked for import their peers."""
    output = arguments.output.resolve()
    bench = Bench(
        data=arguments.data.resolve(),
        work=output / "runs" / name,
        peer_answers=output / "peer-answers",
        encoder=arguments.encoder,
        peer_seconds=arguments.peer_seconds,
        peer_seeds=arguments.peer_seeds,
        peer_null_sets=arguments.peer_null_sets,
    )
    if bench.work.exists():
        shutil.rmtree(bench.work)
    bench.work.mkdir(parents=True)
    blocks = [f"## {name}\n\n{describe_machine()} Encoder: {bench.encoder}.\n"]
    print(blocks[0], flush=True)
    for block in importlib.import_module(f"bench.{name}").tables(bench):
        print(block, flush=True)
        blocks.append(block)
        (output / f"{name}.md").write_text("\n".join(blocks))


def main() -> None:
    arguments = parse_arguments()
    for name in arguments.sections:
        start = time.perf_counter()
        run_section(name, arguments)
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
