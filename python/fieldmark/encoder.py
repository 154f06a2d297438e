"""What an object needs in order to be given as `encoder=`."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray


@runtime_checkable
class ImageEncoder(Protocol):
    """Turns images into vectors, which is enough for `embed`, `subclasses` and `train`.

    It is called on a thread of its own, one call at a time. Vectors need not have unit length. All of these
    are optional:

    identity: str
        Says which model this is, and must change whenever its vectors would. Without one, no vector is cached
        beyond the call.
    name: str
        What results and messages call it. By default, its class.
    size: int = 224
        The width and height of the images that it gets.
    crop: bool | int = False
        False stretches the whole image to the square. True scales the short side to `size`, a number scales
        it to that number, and the centre is cut out.
    resample: "bicubic" | "bilinear" = "bicubic"
    crop_rounding: "even" | "down" = "even"
        Where half an odd margin goes: "even" in torchvision and open_clip, "down" in transformers.
    batch_size: int = 32
        The most images or phrases in a call.
    encode_images_and_regions(images) -> (vectors, regions)
        Is called in place of `encode_images`. `regions` is None, or N x G x G x D: a vector in the space of
        the phrases for each cell of a grid over the image, with G from 2 to 15.
    cuts(text) -> bool
        Whether the end of the phrase is dropped, which the user is then told.
    """

    def encode_images(self, images: NDArray[np.uint8], /) -> ArrayLike:
        """N x D, from N x size x size x 3 RGB bytes."""


@runtime_checkable
class Encoder(ImageEncoder, Protocol):
    """Also puts phrases into the space of the images, which field marks need."""

    def encode_texts(self, texts: list[str], /) -> ArrayLike:
        """N x D, from any N phrases."""
