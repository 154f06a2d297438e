"""Data as people have it gives what its tidy twin does, through every command."""

import io
import os
import shlex
import shutil
import subprocess
import unicodedata

import numpy as np
import pytest
import serving
import support
from model_support import colour_model, explain, linear_model, saved
from PIL import Image
from support import (
    FIXTURES,
    TINY,
    blobs,
    contents,
    draw_classes,
    failure,
    fieldmark,
    read_csv,
    read_json,
    write_csv,
)

CLASSES = ["=wren", "große möwe", "héron cendré"]
PHRASES = [
    {"phrase": f"a {colour} {part}"} for colour in ("red", "blue", "green") for part in ("head", "wing")
]


def tidy_rows(folder):
    """The last class has no val images."""
    draw_classes(folder / "drawn", CLASSES, 12)
    for label in CLASSES:
        for index in range(12):
            split = "test" if index > 8 else "val" if index > 6 and label != CLASSES[2] else "train"
            yield split, label, f"{index:02}", folder / f"drawn/{label}/{index}.png"


def put(source, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, file)


def tidy_folder(folder):
    for split, label, name, source in tidy_rows(folder):
        put(source, folder / f"data/{split}/{label}/{name}.png")
    return folder / "data"


def messy_folder(folder):
    data = folder / "données 鳥"
    for split, label, name, source in tidy_rows(folder):
        spelt = unicodedata.normalize("NFD", f"{label.upper()} ") if split == "val" else label
        inner = {"train": f"Train/{spelt}/2020/May", "val": f"validation/{spelt}", "test": f"test/{spelt}"}[
            split
        ]
        file = data / inner / f"{name} é{('.JPG', '.png', '', '.Tiff')[int(name) % 4]}"
        put(source, file)
        if name == "03":
            file.unlink()
            file.symlink_to(source)
    wren = data / "Train/=wren"
    for clutter in ("._00.jpg", "../.ipynb_checkpoints/00.png", "../../__MACOSX/Train/=wren/00.png"):
        put(source, wren / clutter)
    for clutter in (".DS_Store", "notes.txt", "Thumbs.db", "../labels.csv"):
        (wren / clutter).write_text("no image")
    (wren / "cut.png").write_bytes(source.read_bytes()[:80])
    (wren / "empty.jpg").touch()
    (wren / "loop").symlink_to("..")
    (wren / "itself.jpg").symlink_to("itself.jpg")
    (wren / "gone.jpg").symlink_to("nowhere.jpg")
    (wren / "zeros.jpg").symlink_to("/dev/zero")
    os.mkfifo(wren / "pipe.jpg")
    return data


def messy_table(folder, encoding="cp1252", separator=";"):
    data = tidy_folder(folder)
    rows = [["Oiseaux photographiés en été"], [""] * 3, ["Filename", "Class", "Split"]]
    for number, (split, label, name, _) in enumerate(sorted(tidy_rows(folder))):
        path = (f"{split}\\{label}\\{name}.png", f"C:\\photos\\{split}\\{label}\\{name}.PNG")[number % 2]
        rows.append([path, f" {label.title()}  " if number % 5 == 0 else label, split.title()])
    rows += [[], rows[5], [rows[6][0], "", "train"], [""] * 3]
    (data / "liste.csv").write_bytes("".join(separator.join(row) + "\r\n" for row in rows).encode(encoding))
    return data / "liste.csv"


def cells(file, *columns):
    return sorted([row[column] for column in columns] for row in read_csv(file))


def answers(data, folder):
    """What each command gives, less the paths and in an order of its own."""
    folder.mkdir()
    run, images = folder / "run", data if data.is_dir() else data.parent
    search = ("--phrases", write_csv(folder / "phrases.csv", PHRASES), *TINY)
    fieldmark("run", data, "-o", run, *search)
    fieldmark("describe", data, "-o", folder / "marks", *search)
    fieldmark("subclasses", data, "-o", folder / "groups", "--view", "pixels")
    fieldmark("compare", data, "-o", run, "--rows", "probe", *search)
    fieldmark("report", run)
    fieldmark("predict", run, images, "-o", folder / "predicted.csv")
    fieldmark("export", run, "-o", folder / "exported.csv", "--links", folder / "links")
    fieldmark("embed", data, "-o", folder / "vectors.npy", *TINY)
    fieldmark("train", data, "-o", folder / "model.onnx", "--epochs", 2, *TINY)
    fieldmark("bridge", data, "-o", folder / "bridge", "--epochs", 2, "--recipes", "default", *TINY)
    maps = explain(
        data, folder / "model.onnx", folder / "maps.npy", "--explainer", "gradient", "--ignore-accuracy"
    )
    labelled = [row["label"] != "" for row in read_csv(folder / "maps.rows.csv")]
    with serving.serving(run) as server:
        served = [server.ask("/api/image", hash=image) for [image] in cells(run / "images.csv", "hash")]
    assert {answer.status for answer in served} == {200}
    return {
        "run": cells(run / "images.csv", "hash", "label", "split", "predicted", "confidence", "role"),
        "describe": read_json(folder / "marks/classifier.json"),
        "subclasses": cells(folder / "groups/images.csv", "hash", "label", "subclass", "role"),
        "compare": [row.get("margin") for row in read_json(run / "result.json")["compare"]["rows"]],
        "thumbnails": read_json(run / "thumbnails.json"),
        "predict": cells(folder / "predicted.csv", "predicted", "probability", "why"),
        "export": cells(folder / "exported.csv", "label", "split", "machine_label"),
        "links": sorted(
            (file.parent, image) for file, image in contents(folder / "links").items() if file.parent.name
        ),
        "embed": sorted(np.load(folder / "vectors.npy").tolist()),
        "train": (folder / "model.onnx").read_bytes(),
        "explain": sorted(maps[labelled].tolist()),
        "bridge": read_csv(folder / "bridge/pairs.csv"),
        "serve": [answer.body for answer in served],
    }


@pytest.fixture(scope="module")
def tidy_answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tidy")
    return answers(tidy_folder(folder), folder / "out")


@pytest.fixture
def freeze(tmp_path, monkeypatch):
    """Makes a folder a read-only disk for later commands. Unlike permissions, that binds root too."""

    def mount(folder):
        script = tmp_path / "frozen"
        mounting = 'mount --bind -o ro "$0" "$0" && exec "$@"'
        words = ["unshare", "--map-root-user", "--mount", "sh", "-c", mounting, folder, support.COMMAND]
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        script.chmod(0o755)
        if subprocess.run([script, "--version"], capture_output=True, check=False).returncode != 0:
            pytest.skip("this system does not let a process have mounts of its own")
        for module in (support, serving):
            monkeypatch.setattr(module, "COMMAND", script)

    return mount


@pytest.mark.parametrize("mess", [messy_folder, messy_table])
def test_every_command_gives_the_tidy_answer(mess, tidy_answers, tmp_path):
    ours = answers(mess(tmp_path), tmp_path / "out")
    assert [command for command in ours if ours[command] != tidy_answers[command]] == []
    skipped = read_json(tmp_path / "out/run/result.json")["data"]["skipped"]
    assert len(skipped) == {messy_folder: 7, messy_table: 2}[mess]


@pytest.mark.parametrize(("encoding", "separator"), [("utf-16", "\t"), ("utf-8-sig", ",")])
def test_other_ways_to_save_a_table(encoding, separator, tidy_answers, tmp_path):
    fieldmark("embed", messy_table(tmp_path, encoding, separator), "-o", tmp_path / "f.npy", *TINY)
    assert sorted(np.load(tmp_path / "f.npy").tolist()) == tidy_answers["embed"]
    assert cells(tmp_path / "f.rows.csv", "label", "split") == [row[:2] for row in tidy_answers["export"]]


def test_data_on_a_read_only_disk(freeze, tidy_answers, tmp_path):
    data = tidy_folder(tmp_path)
    freeze(data)
    assert answers(data, tmp_path / "out") == tidy_answers
    assert "not a folder that you may write to" in failure("run", data, "-o", data / "run", *TINY)


def test_a_run_on_a_read_only_disk(freeze, run, data, tmp_path):
    freeze(run)
    fieldmark("export", run, "-o", tmp_path / "exported.csv")
    fieldmark("predict", run, data)
    assert "Read-only file system" in failure("report", run)
    with serving.serving(run) as server:
        assert server.ask("/api/image", hash=read_csv(run / "images.csv")[0]["hash"]).status == 200
        assert b"not a folder that you may write to" in server.save([], "none").body


def test_an_export_is_safe_in_a_spreadsheet_and_reads_back_the_same(data, tmp_path, out):
    labels = ["=1+1", 'héron; "cendré"', "＠鳥"]  # noqa: RUF001
    notes = ["-2+3", "@x", "'=y", "-1.5", "two\nlines", "007"]
    rows = [
        row | {"label": labels[index // 16], "+note": notes[index % 6]}
        for index, row in enumerate(support.manifest_rows(data))
    ]
    fieldmark("subclasses", write_csv(data / "list.csv", rows), "-o", out, "--view", "pixels")
    plain, marked = tmp_path / "plain.csv", tmp_path / "marked.csv"
    assert "--excel" in fieldmark("export", out, "-o", plain).stderr
    fieldmark("export", out, "-o", marked, "--excel")
    assert marked.read_text(encoding="utf-8") == "\ufeff" + plain.read_text(encoding="utf-8")
    written = {cell for row in read_csv(plain) for pair in row.items() for cell in pair}
    assert {cell for cell in written if cell.startswith(("=", "+", "-", "@", labels[2][0]))} == {"-1.5"}
    fieldmark("subclasses", marked, "-o", tmp_path / "again", "--view", "pixels")
    columns = ("hash", "label", "'+note")
    assert cells(tmp_path / "again/images.csv", *columns) == cells(out / "images.csv", *columns)


def test_vectors_of_any_type_and_order_give_one_result(tmp_path):
    labels = write_csv(tmp_path / "labels.csv", [{"label": "x"}] * 70)
    values = np.load(blobs(tmp_path / "f.npy", [0] * 40 + [1] * 30)).astype(np.float16)
    tables = []
    for kind, order in [("<f4", "C"), ("<f2", "C"), ("<f2", "F"), ("<f4", "F"), ("<f8", "C"), (">f8", "F")]:
        features = saved(tmp_path / "f.npy", values.astype(kind, order=order))
        fieldmark("subclasses", labels, "-o", tmp_path / "run", "--features", features)
        tables.append(read_csv(tmp_path / "run/images.csv"))
    assert all(table == tables[0] for table in tables)
    values[41, 3] = np.nan
    message = failure(
        "train",
        write_csv(labels, [{"label": "x"}, {"label": "y"}] * 35),
        "-o",
        tmp_path / "m.onnx",
        "--features",
        saved(features, values),
    )
    assert "row 41 (counting from 0) holds NaN" in message


def write_pictures(folder):
    """Each file is a class of its own. Gives the pixels that it stands for, and its leeway in levels."""
    rows, columns = np.mgrid[:32, :48] // 4
    grey = np.clip(28 * columns - 20 + 2 * rows, 0, 255).astype(np.uint8)
    grey[:, :4] = 0
    colour = np.dstack(
        [grey, np.maximum(grey, 30 * rows), grey // 2 + 127 * (grey == 255) + grey // 255]
    ).astype(np.uint8)
    clear = (colour == 255).all(2)
    rgb, deep = Image.fromarray(colour), grey.astype(np.uint16)
    see_through = Image.fromarray(np.dstack([colour * ~clear[..., None], 255 * ~clear]).astype(np.uint8))
    paletted = rgb.quantize()
    white = int(np.asarray(paletted)[clear][0])
    palette = paletted.getpalette()
    palette[3 * white : 3 * white + 3] = (9, 0, 9)
    paletted.putpalette(palette)
    turned = Image.Exif()
    turned[0x0112] = 6
    sideways = rgb.transpose(Image.Transpose.ROTATE_90)
    finely = {"quality": 100, "subsampling": 0}
    cases = {
        "png.jpg": (rgb, "PNG", {}, 0),
        "jpeg.PNG": (rgb, "JPEG", finely | {"progressive": True}, 1),
        "gif.jpg": (rgb.quantize(), "GIF", {}, 0),
        "bmp.BMP": (rgb, "BMP", {}, 0),
        "palette.bmp": (rgb.quantize(), "BMP", {}, 0),
        "palette.png": (rgb.quantize(), "PNG", {}, 0),
        "webp": (rgb, "WEBP", {"lossless": True}, 0),
        "alpha.png": (see_through, "PNG", {}, 0),
        "alpha.tif": (see_through, "TIFF", {}, 0),
        "alpha.gif": (paletted, "GIF", {"transparency": white}, 0),
        "turned.jpg": (sideways, "JPEG", finely | {"exif": turned}, 1),
        "turned.png": (sideways, "PNG", {"exif": turned}, 0),
        "turned.tif": (sideways, "TIFF", {"exif": turned}, 0),
        "turned.webp": (sideways, "WEBP", {"lossless": True, "exif": turned}, 0),
        "cmyk.jpg": (rgb.convert("CMYK"), "JPEG", finely, 1),
        "cmyk.tif": (rgb.convert("CMYK"), "TIFF", {}, 0),
        "grey.pgm": (Image.fromarray(grey), "PPM", {}, 0),
        "grey-16.png": (Image.fromarray(deep * 257), "PNG", {}, 0),
        "grey-12.png": (Image.fromarray(deep * 16), "PNG", {}, 0),
        "grey-12.pgm": (Image.fromarray(deep * 16), "PPM", {}, 0),
        "grey-narrow.tif": (Image.fromarray(deep + 30_000), "TIFF", {}, 0),
        "grey-float.tif": (Image.fromarray(grey.astype(np.float32) - 40), "TIFF", {}, 0),
    }
    for name, (image, kind, options, _) in cases.items():
        (folder / name).mkdir(parents=True)
        image.save(folder / name / name, kind, **options)
    (folder / "grey-text").mkdir()
    np.savetxt(folder / "grey-text/1.pgm", grey, "%d", header="P2\n# By hand\n48 32\n255", comments="")
    errors = {name: case[3] for name, case in cases.items()} | {"grey-text": 0}
    return {
        name: (np.dstack([grey] * 3) if name.startswith("grey") else colour, errors[name])
        for name in sorted(errors)
    }


def test_encoders_models_and_thumbnails_see_the_plain_picture(tmp_path, out):
    data, plain = tmp_path / "data", tmp_path / "plain"
    expected = write_pictures(data)
    for name, (pixels, _) in expected.items():
        (plain / name).mkdir(parents=True)
        Image.fromarray(pixels).save(plain / name / "1.png")
    for encoder in ("tiny-siglip", "tiny-clip"):
        for folder in (data, plain):
            fieldmark("embed", folder, "-o", folder.with_suffix(".npy"), "--encoder", FIXTURES / encoder)
        assert (np.load(data.with_suffix(".npy")) * np.load(plain.with_suffix(".npy"))).sum(1).min() > 0.999

    # With weights of 1 and a reference of 0, the attribution is the input itself.
    model = linear_model(tmp_path / "sum.onnx", [3, 32, 48], np.ones((len(expected), 3, 32, 48)))
    zeros = saved(tmp_path / "zeros.npy", np.zeros((1, 3, 32, 48)))
    seen = explain(
        data, model, tmp_path / "seen.npy", "--references", zeros, "--pixel-max", 255, "--ignore-accuracy"
    )
    fieldmark("subclasses", data, "-o", out, "--view", "pixels")
    with serving.serving(out) as server:
        for row, planes in zip(read_csv(out / "images.csv"), seen, strict=True):
            pixels, leeway = expected[row["label"]]
            assert np.abs(planes.transpose(1, 2, 0) - pixels).mean() <= leeway + 0.01, row["label"]
            thumbnail = Image.open(
                io.BytesIO(server.ask("/api/image", hash=row["hash"], size="thumbnail").body)
            )
            assert np.abs(np.asarray(thumbnail, float) - pixels).mean() < 6, row["label"]


def test_a_run_records_what_was_cut_off(data, run, tmp_path, out):
    model = ("--model", colour_model(tmp_path / "colour.onnx", [0, 1, 2]), "--crop", 0.5, "--ignore-exif")
    phrases = write_csv(tmp_path / "phrases.csv", PHRASES)
    fieldmark("run", data, "-o", out, "--phrases", phrases, "--encoder", FIXTURES / "tiny-clip", *model)
    result = read_json(out / "result.json")
    assert result["describe"]["framing"] == {
        "by": "encoder",
        "upright": True,
        "crop": {"width": 1, "height": 1},
    }
    assert result["subclasses"]["framing"] == {
        "by": "model",
        "upright": False,
        "crop": {"width": 0.5, "height": 0.5},
    }
    assert "framing" not in read_json(run / "result.json")["describe"]
