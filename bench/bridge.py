"""The Class Introspection paper's study: all 45 pairs of MNIST digits, and the time for one pair."""

from collections.abc import Iterator

from bench.command import Bench, Json, measure_peer, read_json
from bench.table import FIGURE_COLUMNS, at_least, table, untargeted

EPOCHS = 5  # Our default for MNIST. The peer trains as long.


def study_table(title: str, part: Json) -> str:
    others = len(part["classes"]) - 2
    accuracies = [pair["model_accuracy"] for pair in part["pairs"]]
    rows = [
        [
            f"`{recipe['name']}`",
            f"{recipe['mean_ari']:.3f}",
            f"{recipe['found']} of {recipe['pairs']}",
            f"{recipe['ranked_first']} of {recipe['pairs']}",
            f"{recipe['others_split']} of {recipe['pairs'] * others}",
        ]
        for recipe in part["recipes"]
    ]
    return table(
        title,
        ["Recipe", "Mean ARI", "Found again", "Ranked first", "Other classes split"],
        rows,
        f"The models' accuracy was {min(accuracies):.1%} to {max(accuracies):.1%}. The study took "
        f"{part['seconds']['total']:.0f} s, and clustered {part['clustered_images']:,} rows for each pair.",
    )


def pair_seconds(bench: Bench, recipe: str) -> float:
    options = ("--pairs", "1:8", "--recipes", recipe, "--epochs", EPOCHS, "--reference-count", 100)
    return bench.run(recipe, "bridge", bench.data / "mnist", *options).cost.seconds


def tables(bench: Bench) -> Iterator[str]:
    paper, default = pair_seconds(bench, "paper"), pair_seconds(bench, "default")
    measure_peer("peer_introspection", bench.data, bench.work / "peer.json", EPOCHS, bench.peer_seconds)
    peer = read_json(bench.work / "peer.json")
    yield table(
        f"One pair, end to end: {EPOCHS} epochs, then 10,000 digits explained with 100 references",
        FIGURE_COLUMNS,
        [
            ["PyTorch + shap + scikit-learn, seconds", *untargeted(f"{peer['seconds']:.1f}")],
            [
                f"Our lead with the same recipe ({paper:.1f} s)",
                *at_least(peer["seconds"] / paper, 5, "{:.1f}x"),
            ],
            [f"With recipe `default` ({default:.1f} s)", *at_least(peer["seconds"] / default, 5, "{:.1f}x")],
        ],
        "Our time is the whole command's, with its report. The peer's leaves out its imports; shap explained "
        f"{peer['explained']:,} digits, and its time is scaled from those.",
    )
    part = bench.run("mnist", "bridge", bench.data / "mnist").result["bridge"]
    yield study_table("All 45 pairs of MNIST", part)
    ours = next(recipe for recipe in part["recipes"] if recipe["name"] == "default")
    yield table(
        "Against the targets",
        FIGURE_COLUMNS,
        [
            ["Mean ARI of `default`", *at_least(ours["mean_ari"], 0.88, "{:.3f}")],
            ["Pairs with the merged class first", *at_least(ours["ranked_first"], 40, "{}")],
        ],
    )
