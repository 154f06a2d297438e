"""Generated inputs for the section `size`. They take minutes to make, so they are kept between runs."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from bench.command import write_rows
from bench.subclass_cases import large_set

CELLS = (6, 6, 3)


def _kept(folder: Path, make: Callable[[Path], None]) -> Path:
    """A folder gets its name once it is whole."""
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        make(partial)
        partial.rename(folder)
    return folder


def images(store: Path, classes: int, per_class: int, size: tuple[int, int]) -> Path:
    """Class folders of JPEG files. Each class has a pattern of colours, and every other class has two."""

    def make(folder: Path) -> None:
        random = np.random.default_rng(0)
        # Grain makes a file as heavy as a photo's.
        grain = Image.fromarray(random.integers(0, 256, (size[1], size[0], 3), dtype=np.uint8))
        for label in range(classes):
            (folder / f"class {label}").mkdir()
            patterns = random.normal(128, 50, CELLS) + random.normal(0, 35, (1 + label % 2, *CELLS))
            for number in range(per_class):
                cells = patterns[number % len(patterns)] + random.normal(0, 25, CELLS)
                image = Image.fromarray(cells.clip(0, 255).astype(np.uint8))
                image = Image.blend(image.resize(size, Image.Resampling.BILINEAR), grain, 0.1)
                image.save(folder / f"class {label}/{number}.jpg", quality=90)

    return _kept(store / "images-{}x{}-{}x{}".format(classes, per_class, *size), make)


def vectors(store: Path, rows: int, dimensions: int, classes: int) -> Path:
    """A folder with vectors.npy and labels.csv. Some classes hide two or three kinds."""

    def make(folder: Path) -> None:
        # The first class of `large_set` is one blob, so a lone class is made of the first two.
        case = large_set(seed=1, rows=rows, dimensions=dimensions, classes=max(classes, 2))
        np.save(folder / "vectors.npy", case.vectors)
        write_rows(folder / "labels.csv", ["label"], ([f"class {label % classes}"] for label in case.labels))

    return _kept(store / f"vectors-{rows}x{dimensions}-{classes}", make)
