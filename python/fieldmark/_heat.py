"""Attributions as plain HTML: heat maps for pictures, and bars for columns."""

from __future__ import annotations

import base64
import struct
import zlib
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_BARS = 15
_MOST_ROWS = 2000
_FOR, _AGAINST = (213, 50, 30), (30, 100, 213)


def maps_html(previews: Sequence[tuple[NDArray[Any], NDArray[Any]]], classes: Sequence[str]) -> str:
    """Each map over a grey picture of what the model saw."""
    figures = (
        f'<figure style="display:inline-block;margin:2px;text-align:center"><img alt="heat map"'
        ' style="height:120px;image-rendering:pixelated"'
        f' src="data:image/png;base64,{_png(_blend(*preview))}">'
        f"<figcaption>{escape(name)}</figcaption></figure>"
        for preview, name in zip(previews, classes, strict=False)
    )
    return f"<div>{''.join(figures)}</div><p>The first inputs. Red speaks for the class, blue against it.</p>"


def bars_html(attributions: NDArray[Any], columns: Sequence[str]) -> str:
    """The values with the largest attributions, over rows from all through the data."""
    sample = attributions[:: -(-len(attributions) // _MOST_ROWS)]
    sizes = np.abs(sample.reshape(len(sample), -1)).mean(0)
    rows = (
        f"<tr><td>{escape(columns[place]) if columns else place}</td><td>{sizes[place]:.3g}</td><td>"
        f'<div style="background:rgb{_FOR};height:1em;width:{200 * sizes[place] / (sizes.max() or 1):.0f}px">'
        "</div></td></tr>"
        for place in np.argsort(-sizes, kind="stable")[:_MOST_BARS]
    )
    return f"<table><tr><th>Value</th><th>Mean size</th><th></th></tr>{''.join(rows)}</table>"


def _blend(picture: NDArray[Any], heat: NDArray[Any]) -> NDArray[np.uint8]:
    grey = 70 + 170 * (picture - picture.min()) / (np.ptp(picture) or 1)
    share = 0.85 * np.abs(heat)[..., None] / (np.abs(heat).max() or 1)
    colour = np.where(heat[..., None] > 0, _FOR, _AGAINST)
    return np.asarray((1 - share) * grey[..., None] + share * colour, np.uint8)


def _png(pixels: NDArray[np.uint8]) -> str:
    """Written here, since Pillow need not be installed."""

    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    lines = zlib.compress(b"".join(b"\0" + line.tobytes() for line in pixels))
    chunks = map(chunk, (b"IHDR" + header, b"IDAT" + lines, b"IEND"))
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(chunks)).decode()
