"""Embeds COUNT small images on the cluster of SCHEDULER_FILE, so that only the overheads are left."""

import sys

import numpy as np
from numpy.typing import NDArray

import fieldmark

SIDE = 16  # So an image has as many values as a vector of the default encoder.


class Pixels:
    identity, size = "pixels", SIDE

    def encode_images(self, images: NDArray[np.uint8], /) -> NDArray[np.uint8]:
        return images.reshape(len(images), -1)


if __name__ == "__main__":
    pictures = np.random.default_rng(0).integers(1, 256, (int(sys.argv[1]), SIDE, SIDE, 3), np.uint8)
    fieldmark.embed(pictures, encoder=Pixels(), scheduler=sys.argv[2], quiet=True)
