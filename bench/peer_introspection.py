"""The Class Introspection paper's pipeline for one bridged pair, in PyTorch, shap and scikit-learn."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import shap
import torch
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA
from torch import nn

from bench.peer_networks import digits

REFERENCES = 100
BLOCK = 250


def trained(images: Any, labels: Any, epochs: int) -> Any:
    hidden = [nn.Sequential(nn.Linear(*sizes), nn.ReLU()) for sizes in ((784, 128), (128, 128), (128, 64))]
    network = nn.Sequential(*hidden, nn.Linear(64, 9))
    adam = torch.optim.Adam(network.parameters(), fused=True)
    for _ in range(epochs):
        for rows in torch.randperm(len(labels)).split(64):
            adam.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(network(images[rows]), labels[rows]))
            adam.step()
    return network.eval()


def explained(network: Any, references: Any, images: Any, budget_seconds: float) -> Any:
    """Only the predicted class's map, for as many digits as the budget allows."""
    explainer = shap.DeepExplainer(network, references)
    start, maps = time.perf_counter(), []
    for block in images.split(BLOCK):
        values, _ = explainer.shap_values(block, ranked_outputs=1, check_additivity=False)
        maps.append(np.reshape(values, block.shape))
        if time.perf_counter() - start > budget_seconds:
            break
    return np.concatenate(maps)


def main(data: Path, output: Path, epochs: int, budget_seconds: float) -> None:
    """Merges 8 into 1."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    marks = [time.perf_counter()]
    images, labels = digits(data, "train")
    tests = digits(data, "t10k")[0]
    network = trained(images, torch.tensor([0, 1, 2, 3, 4, 5, 6, 7, 1, 8])[labels], epochs)
    marks.append(time.perf_counter())
    maps = explained(network, images[torch.randperm(len(images))[:REFERENCES]], tests, budget_seconds)
    marks.append(time.perf_counter())
    points = PCA(5).fit_transform(maps)
    predicted = network(tests[: len(maps)]).argmax(1).numpy()
    for label in np.unique(predicted):
        DBSCAN(eps=0.3 * float(points.std())).fit(points[predicted == label])
    marks.append(time.perf_counter())
    training, explaining, clustering = np.diff(marks)
    done = len(maps) / len(tests)
    output.write_text(
        json.dumps({"seconds": training + explaining / done + clustering, "explained": len(maps)})
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
