"""The cases of the subclass benchmark. Each is a pure function of its arguments and a seed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Numbers = NDArray[np.int64]
Draws = NDArray[np.float64]

BLOB_SHAPES = ("gaussian", "skewed", "heavy-tailed", "uniform")
BLOB_DIMENSIONS = (2, 3, 5, 10, 30, 100, 768)


class Case(NamedTuple):
    """A row per image. `labels` count from 0. Rows of one class share `truth` when they are one kind."""

    vectors: Vectors
    labels: Numbers
    truth: Numbers


def _unit(vectors: Draws) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dtype=np.float32)


def merged_pairs(
    vectors: Vectors, species: Numbers, seed: int, pairs: int = 4, second_size: int | None = None
) -> Case:
    """Gives random pairs of species one label. `second_size` cuts each pair's second to so many rows."""
    random = np.random.default_rng(seed)
    labels = species.copy()
    kept = np.ones(len(species), dtype=bool)
    for first, second in random.permutation(np.unique(species))[: 2 * pairs].reshape(pairs, 2):
        rows = np.flatnonzero(species == second)
        labels[rows] = first
        if second_size is not None:
            kept[random.permutation(rows)[second_size:]] = False
    return Case(vectors[kept], np.unique(labels[kept], return_inverse=True)[1], species[kept])


def rare_second_species(vectors: Vectors, species: Numbers, seed: int) -> Case:
    """Merged pairs whose second species has 8 images."""
    return merged_pairs(vectors, species, seed, second_size=8)


def with_near_copies(case: Case, seed: int, copies: int = 11, cosine: float = 0.985) -> Case:
    """Appends copies of one unit vector of each class, each at about `cosine` to its original.

    A copy moves along the directions in which its class varies, as a crop or a change of light would.
    """
    random = np.random.default_rng(seed)
    originals, blocks = [], [case.vectors]
    for label in np.unique(case.labels):
        rows = np.flatnonzero(case.labels == label)
        original = int(random.choice(rows))
        members = case.vectors[rows]
        steps = _unit(random.normal(size=(copies, len(rows))) @ (members - members.mean(axis=0)))
        blocks.append(_unit(case.vectors[original] + np.tan(np.arccos(cosine)) * steps))
        originals += [original] * copies
    sources = np.concatenate([np.arange(len(case.labels)), originals])
    return Case(np.concatenate(blocks), case.labels[sources], case.truth[sources])


def _blob(shape: str, size: tuple[int, int], random: np.random.Generator) -> Draws:
    """Skewed and heavy-tailed blobs come in two forms each, chosen at random."""
    if shape == "gaussian":
        return random.normal(size=size)
    if shape == "uniform":
        return random.uniform(-np.sqrt(3), np.sqrt(3), size)
    first_form = random.random() < 0.5
    if shape == "skewed":
        return random.exponential(size=size) if first_form else random.lognormal(sigma=0.75, size=size)
    if first_form:
        return random.standard_t(3, size)
    return random.normal(size=size) / np.sqrt(random.chisquare(3, (size[0], 1)) / 3)


def single_blobs(seed: int) -> Case:
    """Three to eight classes of 30 to 2,000 points with nothing to find. Seeds 0 to 499 are the 500 sets.

    The shape and the dimension cycle with the seed. Each class has its own axes, from round to elongated.
    """
    random = np.random.default_rng(seed)
    shape = BLOB_SHAPES[seed % len(BLOB_SHAPES)]
    dimensions = BLOB_DIMENSIONS[seed % len(BLOB_DIMENSIONS)]
    sizes = np.exp(random.uniform(np.log(30), np.log(2000), random.integers(3, 9))).round().astype(int)
    blobs = []
    for size in sizes:
        spread = random.permutation(np.arange(1, dimensions + 1) ** -random.uniform(0, 1.5))
        blobs.append(_blob(shape, (size, dimensions), random) * spread + 3 * random.normal(size=dimensions))
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return Case(np.concatenate(blobs).astype(np.float32), labels, labels)


def large_set(seed: int, rows: int = 100_000, dimensions: int = 768, classes: int = 10) -> Case:
    """Unit vectors whose variance falls off as that of embeddings does. Classes hold 1, 2 or 3 kinds."""
    random = np.random.default_rng(seed)
    spread = np.arange(1, dimensions + 1) ** -0.5
    labels = np.arange(rows) % classes
    truth = 3 * labels + random.integers(0, 1 + labels % 3)
    centres = 0.08 * random.normal(size=(3 * classes, dimensions))
    centres += np.repeat(0.15 * random.normal(size=(classes, dimensions)), 3, axis=0)
    vectors = np.empty((rows, dimensions), dtype=np.float32)
    for kind in np.unique(truth):
        members = np.flatnonzero(truth == kind)
        vectors[members] = _unit(centres[kind] + spread * random.normal(size=(len(members), dimensions)))
    return Case(vectors, labels, truth)
