"""Lays images out as the C++ reads them. Arrays that are laid out so already are not copied."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldmark.errors import UsageError

# A whole image file, or an array of images x height x width x channels.
Pictures = bytes | NDArray[Any]

_MOST_CHANNELS = 4


def pictures_of(image: object) -> Pictures:
    """One image: from Pillow, an array, a file's bytes, or an entry of a Hugging Face image column."""
    if isinstance(image, Mapping) and "bytes" in image:
        return bytes(image["bytes"]) if image["bytes"] is not None else Path(image["path"]).read_bytes()
    if isinstance(image, bytes | bytearray):
        return bytes(image)
    if "PIL.Image" in sys.modules and isinstance(image, sys.modules["PIL.Image"].Image):
        return _from_pillow(image)
    if isinstance(image, tuple) and len(image) == 2:
        raise TypeError("the data holds pairs; give the images as the data, and the labels as labels=...")
    if not hasattr(image, "__array__"):
        raise TypeError(f"an image must be a Pillow image, an array or bytes, not {image!r:.60}")
    return _stack(np.asarray(image)[np.newaxis])


def stacks_of(images: NDArray[Any]) -> list[Pictures]:
    """Images along the first axis. Where the values tell how they are meant, each image speaks for itself."""
    return [_stack(images)] if images.dtype == np.uint8 else [_stack(image[np.newaxis]) for image in images]


def _stack(images: NDArray[Any]) -> NDArray[Any]:
    """Grey, or with the channels first or last."""
    shape = images.shape[1:]
    if images.ndim == 3:
        images = images[..., np.newaxis]
    elif images.ndim == 4 and shape[2] > _MOST_CHANNELS >= shape[0]:
        images = np.moveaxis(images, 1, -1)
    if images.ndim != 4 or images.shape[3] > _MOST_CHANNELS:
        raise UsageError(f"an image has the shape {shape}; give height x width, and 1 to 4 channels")
    return np.ascontiguousarray(_as_samples(images))


def _as_samples(images: NDArray[Any]) -> NDArray[Any]:
    """Numbers from 0 to 255 in a wider type are 8-bit pixels; the rest are read as a TIFF file's would be."""
    if images.dtype.kind not in "buif":
        raise TypeError(f"pixels must be numbers, not {images.dtype}")
    if images.dtype.kind == "u" and images.dtype.itemsize <= 2:
        return images.astype(images.dtype.newbyteorder("="), copy=False)
    if images.dtype.kind == "b":
        return np.asarray(images * np.uint8(255))
    if images.size and images.min() >= 0 and (images.dtype.kind == "f") * 1.5 < images.max() <= 255:
        return np.asarray(images.round() if images.dtype.kind == "f" else images, np.uint8)
    return images.astype(np.float32, copy=False)


def _from_pillow(image: Any) -> Pictures:
    from PIL import ExifTags, ImageOps

    # A file that Pillow has only opened is decoded on every thread, and never held as pixels.
    is_untouched = getattr(image, "tile", None) and not image.decoderconfig and image.tell() == 0
    if (
        is_untouched
        and image.format in ("JPEG", "PNG")
        and image.filename
        and image.fp
        and not image.fp.closed
    ):
        place = image.fp.tell()
        image.fp.seek(0)
        file = bytes(image.fp.read())
        image.fp.seek(place)
        return file
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if not image.mode.startswith(("I", "F")) and (
        image.mode not in ("L", "RGB") or image.has_transparency_data
    ):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    return _stack(np.asarray(image)[np.newaxis])
