"""What a whole run costs beyond embedding its images, the first time and the second."""

from collections.abc import Iterator

from bench.command import Bench, Cost
from bench.table import at_most, table, untargeted


def cost_cells(cost: Cost) -> list[str]:
    return [f"{cost.seconds:.1f}", f"{cost.peak_bytes / 1e9:.2f}"]


def tables(bench: Bench) -> Iterator[str]:
    birds, cache = bench.data / "birds", bench.fresh_cache()
    bench.warm_up()
    embed = bench.embed(birds, cache=bench.fresh_cache()).cost
    cold = bench.run("cold", "run", birds, cache=cache)
    repeat = bench.run("repeat", "run", birds, cache=cache).cost
    predict = bench.call("predict", cold.folder, min((bench.data / "generic").glob("*.jpg")), cache=cache)
    yield table(
        f"Cold and repeated runs on birds ({len(cold.images):,} images)",
        ["Command", "Seconds", "Peak GB", "Over `embed`", "Target", "Met"],
        [
            ["cold `embed`", *cost_cells(embed), *untargeted("")],
            ["cold `run`", *cost_cells(cold.cost), *at_most(cold.cost.seconds / embed.seconds, 2, "{:.2f}x")],
            ["repeat `run`", *cost_cells(repeat), *at_most(repeat.seconds / embed.seconds, 0.15, "{:.3f}x")],
            ["`predict`, one new image", *cost_cells(predict), *untargeted("")],
        ],
        "Each cold command starts with an empty cache of its own, and with the model's files on disk. The "
        "repeat keeps the cold run's cache and writes a new folder.",
    )
