"""Input past a limit is refused at once, with far less memory than it would need."""

import gzip
import io
import os
import resource
import struct
import subprocess
import zlib

import numpy as np
import pytest
from model_support import colour_model
from PIL import Image
from support import COMMAND, TINY, read_json, write_csv

MOST_MEMORY = 700_000_000
VIDEO = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom"


def capped(*arguments, status):
    """Standard error. The cap is on private memory, which leaves out libraries and mapped files."""
    done = subprocess.run(
        [COMMAND, *map(str, arguments), "--threads", "2"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY)),
        capture_output=True,
        text=True,
        timeout=30,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stderr


def sparse(file, start, size=3 * 10**9):
    """Takes no room on the disk."""
    file.write_bytes(start)
    os.truncate(file, size)
    return file


def claiming(kind, side, **options):
    """A small image file whose header says that it is `side` pixels square."""
    stream = io.BytesIO()
    Image.new("RGB", (261, 259) if kind == "JPEG" else (259, 261)).save(stream, kind, **options)
    file = stream.getvalue()
    form = {"JPEG": ">HH", "PNG": ">II", "GIF": "<HH", "BMP": "<II"}[kind]
    file = file.replace(struct.pack(form, 259, 261), struct.pack(form, side, side))
    return file[:29] + struct.pack(">I", zlib.crc32(file[12:29])) + file[33:] if kind == "PNG" else file


def tiff_of(side, bands):
    tags = {256: side, 257: side, 258: 8, 262: 1, 273: 200, 277: bands, 278: 1, 279: side * bands}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries).ljust(10**6, b"\0")


def test_huge_files_in_a_class_are_skipped_by_every_reader(data, tmp_path, out):
    too_many = "20000 x 20000 pixels, and the limit is 250 million"
    reasons = {"video.mp4": "it is not a JPEG", "scan.pgm": too_many}
    sparse(data / "a/video.mp4", VIDEO, 100 * 10**9)
    sparse(data / "a/scan.pgm", b"P5 20000 20000 65535\n", 8 * 10**8 + 21)
    for kind in ("JPEG", "PNG", "BMP", "GIF"):
        (data / "a" / kind).write_bytes(claiming(kind, 20_000, progressive=True))
        reasons[kind] = too_many
    (data / "a/cube.tif").write_bytes(tiff_of(10_000, 200))
    reasons["cube.tif"] = "in 200 bands, and the limit is 4 GB"
    model = colour_model(tmp_path / "colour.onnx", [0, 1, 2])
    for options in (TINY, ("--view", "pixels"), ("--model", model)):
        capped("subclasses", data, "-o", out, *options, status=0)
        skipped = {
            entry["path"]: entry["reason"] for entry in read_json(out / "result.json")["data"]["skipped"]
        }
        for name, reason in reasons.items():
            assert reason in skipped[f"a/{name}"], name
    capped("export", out, "-o", tmp_path / "exported.csv", status=0)
    capped("train", data, "-o", tmp_path / "model.onnx", "--epochs", 1, "--train-on", "pixels", status=0)


TABLES = {
    "line 1 has a zero byte": lambda file: sparse(file, VIDEO),
    "5000 MB, and the limit is 4000 MB": lambda file: sparse(file, b"path,label\n", 5 * 10**9),
    "more than 10000000 rows": lambda file: file.write_text("path,label\n" + "a,b\n" * (10**7 + 1)),
    "more than 1000000 columns": lambda file: file.write_text("path,label" + ",c" * 10**6),
    "a line of more than 16 MB": lambda file: file.write_text("path,label\na," + "b" * 16 * 10**6),
    "not a regular file": os.mkfifo,
    "is not a regular file": lambda file: file.symlink_to("/dev/zero"),
}


@pytest.mark.parametrize("cause", TABLES)
def test_tables(cause, tmp_path, out):
    file = tmp_path / "list.csv"
    TABLES[cause](file)
    assert cause in capped("run", file, "-o", out, status=1)
    file.unlink()


def test_a_video_for_any_other_file(data, run, tmp_path, out):
    video = sparse(tmp_path / "video.mp4", VIDEO)
    model = ("--model", colour_model(tmp_path / "colour.onnx", [0, 1, 2]))
    for arguments in [
        ("describe", data, "-o", out, "--phrases"),
        ("compare", data, "-o", out, "--descriptions"),
        ("compare", data, "-o", out, "--templates"),
        ("subclasses", data, "-o", out, "--features"),
        ("subclasses", data, "-o", out, *model, "--class-order"),
        ("export", run, "-o", tmp_path / "exported.csv", "--decisions"),
    ]:
        assert f"cannot read {video}: it " in capped(*arguments, video, status=1)


def test_too_many_classes(tmp_path, out):
    table = write_csv(tmp_path / "t.csv", [{"label": f"n{row}", "mass": "1"} for row in range(100_001)])
    assert "limit is 100000" in capped("subclasses", table, "--feature-columns", "all", "-o", out, status=1)


@pytest.mark.parametrize(
    ("shape", "size", "cause"),
    [
        ((48, 10**15), 0, "cut short"),
        ((10**6, 768), 4 * 768 * 10**6, "has 1000000 rows"),
        ((48, 10**9), 4 * 48 * 10**9, "the limit is 10 billion"),
    ],
)
def test_vectors(data, shape, size, cause, tmp_path, out):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    features = sparse(tmp_path / "f.npy", header.getvalue(), header.tell() + size)
    assert cause in capped("subclasses", data, "-o", out, "--features", features, status=1)


@pytest.mark.parametrize(
    ("images", "labels", "cause"),
    [
        ((10**6, 100, 100), (4,), "the limits are 10 million images and 4 GB"),
        ((10**6, 1000), (4,), "images are count x height x width"),
        ((4, 2, 2), (10**6, 1000), "which are not labels"),
        ((4, 2, 2), (3,), "it holds more than its 3 values"),
    ],
)
def test_gzip_bombs(images, labels, cause, tmp_path, out):
    bomb = gzip.compress(bytes(10**7)) * 100
    for name, shape in (("images-idx3", images), ("labels-idx1", labels)):
        header = gzip.compress(struct.pack(f">HBB{len(shape)}I", 0, 8, len(shape), *shape))
        values = gzip.compress(bytes(16)) if shape == (4, 2, 2) else bomb
        (tmp_path / f"train-{name}-ubyte.gz").write_bytes(header + values)
    assert cause in capped("subclasses", tmp_path, "-o", out, status=1)
