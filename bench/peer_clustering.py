"""The usual ways to look for subclasses. Each takes one class at a time.

Run as a module, it times UMAP + HDBSCAN:

    python -m bench.peer_clustering VECTORS.npy LABELS.npy OUTPUT.npz SECONDS
"""

import hashlib
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier

from bench.grouping import Answer, Method
from bench.subclass_cases import Case, Numbers, Vectors

MOST_GROUPS = 10
DESCRIPTION = (
    "Each peer takes one class at a time. UMAP has 10 neighbours, 2 dimensions and no least distance. Its "
    f"mixture takes the best silhouette from 2 to {MOST_GROUPS} groups, as in GEORGE, and so always splits. "
    "HDBSCAN's least group is 5 images or 5% of the class, and noise joins its nearest group. The BIC "
    f"mixture has 1 to {MOST_GROUPS} groups, with tied or diagonal covariance, on 10 principal components."
)

Array = NDArray[Any]
Step = Callable[[Array], Array]


def umap_layout(vectors: Vectors, seed: int | None = 0) -> Vectors:
    """A seed makes UMAP repeatable, but keeps it to one thread."""
    from umap import UMAP  # Importing it compiles code for many seconds, which kept answers make needless.

    jobs = -1 if seed is None else 1
    reducer = UMAP(n_neighbors=10, min_dist=0.0, random_state=seed, n_jobs=jobs, compatibility_layout=True)
    return np.asarray(reducer.fit_transform(vectors), dtype=np.float32)


def silhouette_mixture(layout: Vectors) -> Numbers:
    points = layout.astype(np.float64)
    counts = range(2, MOST_GROUPS + 1)
    cuts = [GaussianMixture(count, n_init=3, random_state=0).fit_predict(points) for count in counts]
    return np.asarray(max(cuts, key=lambda groups: silhouette_score(points, groups)))


def density_groups(layout: Vectors) -> Numbers:
    finder = HDBSCAN(min_cluster_size=max(5, len(layout) // 20), copy=True)
    groups: Numbers = finder.fit_predict(layout)
    noise = groups < 0
    if noise.any() and not noise.all():
        groups[noise] = KNeighborsClassifier(1).fit(layout[~noise], groups[~noise]).predict(layout[noise])
    return groups


def bic_mixture(vectors: Vectors) -> Numbers:
    points = PCA(min(10, *vectors.shape), random_state=0).fit_transform(vectors.astype(np.float64))
    # Without a floor under the variances, a group of one image has the best likelihood.
    floor = 0.01 * points.var(axis=0).mean()
    mixtures = [
        GaussianMixture(count, covariance_type=form, reg_covar=floor, random_state=0).fit(points)
        for form in ("tied", "diag")
        for count in range(1, MOST_GROUPS + 1)
    ]
    return np.asarray(min(mixtures, key=lambda mixture: mixture.bic(points)).predict(points))


def remembered(folder: Path, step: Step, values: Array) -> Array:
    """Most classes recur between seeds. An answer is kept until this file or the pinned versions change."""
    recipe = Path(__file__).read_bytes() + Path(__file__).with_name("requirements.txt").read_bytes()
    key = hashlib.sha256(recipe + f"{step.__name__} {values.shape}".encode() + values.tobytes())
    file = folder / f"{key.hexdigest()}.npy"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_suffix(".part.npy")
        np.save(unfinished, step(values))
        unfinished.replace(file)
    return np.asarray(np.load(file))


def peer_answer(groups: Numbers, truth: Numbers) -> Answer:
    return Answer("splits" if len(np.unique(groups)) > 1 else "no_evidence", groups, truth)


def answers_by(folder: Path, steps: list[Step], case: Case) -> list[Answer]:
    answers = []
    for label in np.unique(case.labels):
        values: Array = case.vectors[case.labels == label]
        for step in steps:
            values = remembered(folder, step, values)
        answers.append(peer_answer(values, case.truth[case.labels == label]))
    return answers


def peers(folder: Path) -> dict[str, Method]:
    """They keep their answers in `folder`."""
    return {
        "UMAP + mixture": partial(answers_by, folder, [umap_layout, silhouette_mixture]),
        "UMAP + HDBSCAN": partial(answers_by, folder, [umap_layout, density_groups]),
        "BIC mixture": partial(answers_by, folder, [bic_mixture]),
    }


def time_classes(vectors_file: str, labels_file: str, output: str, limit: str) -> None:
    """Stops at the first class that ends after `limit` seconds."""
    vectors, labels = np.load(vectors_file), np.load(labels_file)
    # From 4,096 rows UMAP searches for neighbours approximately, and has more code to compile.
    density_groups(umap_layout(vectors[labels == 0][:4200], seed=None))
    groups, seconds = np.zeros_like(labels), list[float]()
    for label in np.unique(labels):
        start = time.perf_counter()
        groups[labels == label] = density_groups(umap_layout(vectors[labels == label], seed=None))
        seconds.append(time.perf_counter() - start)
        if sum(seconds) > float(limit):
            break
    np.savez(output, groups=groups, seconds=seconds)


if __name__ == "__main__":
    time_classes(*sys.argv[1:])
