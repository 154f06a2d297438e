"""Exit codes, messages about bad data, and the safety of the user's files."""

import json
import os
import re

import pytest
from support import (
    REPOSITORY,
    TINY,
    contents,
    draw_classes,
    failure,
    fieldmark,
    manifest_rows,
    read_csv,
    read_json,
    result_of,
    write_csv,
)

SMALL_DEMO = ("demo", "--classes", 2, "--per-class", 6, *TINY)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "a command is needed"),
        ("fly", "fly"),
        ("run data", "--output is required"),
        ("run data -o out --colour", "--colour"),
        ("run data -o out --marks 0", "--marks"),
        ("run data -o out --seed -1", "--seed"),
        ("run data -o out --threads -1", "--threads"),
        ("run data -o out --max-per-class -1", "--max-per-class"),
        ("run data -o out --precision rough", "--precision"),
        ("run data -o out --individual bird", '"bird"'),
        ("run data -o out --features f.npy --view pixels", "give one of them"),
        ("describe data -o out --only a", "two classes"),
        ("describe data -o out --only a,z", '"z", which is not a class'),
        ("embed data -o out", ".npy"),
        ("embed data -o out.npy --individual bird", "--individual"),
        ("demo -o out --classes 1", "classes"),
        ("demo -o out --features f.npy", "--features"),
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(data, line, message):
    done = fieldmark(*line.split(), status=2, cwd=data.parent)
    assert message in done.stderr
    assert done.stdout == ""
    assert list(data.parent.iterdir()) == [data]


def test_the_docs_name_every_command_and_option():
    pages = {page.stem: page.read_text(encoding="utf-8") for page in (REPOSITORY / "docs").glob("*.md")}
    commands = re.findall(r"^  (\w+)  ", fieldmark("--help").stdout, re.MULTILINE)
    assert "export" in commands
    for command in commands:
        assert f"fieldmark {command} " in pages["commands"]
        for option in re.findall(r"--[a-z-]+", fieldmark(command, "--help").stdout):
            assert any(option in page for page in pages.values()), option


def test_results_go_to_standard_output_in_a_screenful(data, out):
    done = fieldmark("run", data, "-o", out, "--quiet", *TINY)
    assert done.stderr == ""
    assert done.stdout.startswith("48 images in 3 classes\n")
    assert done.stdout.endswith(f"Report: {out}/report.html\n")
    assert len(done.stdout.splitlines()) <= 30


def test_missing_and_empty_data(tmp_path, out):
    assert "give a folder of class folders" in failure("run", tmp_path / "none", "-o", out)
    assert "holds no images" in failure("run", tmp_path, "-o", out)
    assert not out.exists()


def test_a_single_class_has_subclasses_but_no_marks(tmp_path, out):
    data = draw_classes(tmp_path / "data", ["cat"], 30)
    assert "use fieldmark subclasses" in failure("run", data, "-o", out)
    assert "30 images in 1 class\n" in fieldmark("subclasses", data, "-o", out, *TINY).stdout


def test_too_small_classes_are_refused_before_the_encoder_is_needed(tmp_path, out):
    assert "need 4 different" in failure("run", draw_classes(tmp_path / "data", count=3), "-o", out)


def test_five_images_a_class_are_cross_validated(tmp_path, out):
    summary = fieldmark("run", draw_classes(tmp_path / "data", count=5), "-o", out, *TINY).stdout
    assert "of 15 cross-validated images" in summary
    assert "No subclasses found" not in summary
    assert all(row["predicted"] for row in read_csv(out / "images.csv"))


def test_a_copy_in_a_tiny_class_still_counts_once(tmp_path, out):
    data = draw_classes(tmp_path / "data", count=4)
    (data / "a/copy.png").write_bytes((data / "a/0.png").read_bytes())
    fieldmark("subclasses", data, "-o", out, *TINY)
    assert result_of(out)["data"]["individuals"] == 12


def test_one_tiny_class_is_left_out_with_a_word(data, out):
    draw_classes(data, ["rare"], count=1, seed=1)
    assert "training images: rare." in fieldmark("run", data, "-o", out, *TINY).stdout
    assert [entry["name"] for entry in read_json(out / "classifier.json")["classes"]] == ["a", "b", "c"]


@pytest.mark.parametrize("options", [["run"], ["subclasses", "--view", "pixels"]])
def test_skipped_files_are_listed_with_reasons(data, out, options):
    (data / "a/empty.png").touch()
    (data / "a/text.jpg").write_text("no image")
    (data / "b/gone.png").symlink_to("nowhere")
    done = fieldmark(*options, data, "-o", out, *TINY)
    skipped = result_of(out)["data"]["skipped"]
    assert {file["path"] for file in skipped} == {"a/empty.png", "a/text.jpg", "b/gone.png"}
    assert all(f"Skipped {file['path']}: {file['reason']}." in done.stderr for file in skipped)
    assert done.stdout.startswith("48 images in 3 classes; 3 files skipped")


def test_a_folder_that_is_not_a_run_is_left_alone(data, out):
    out.mkdir()
    (out / "result.json").write_text('{"format": 1}')
    before = contents(data.parent)
    for folder in (out, data, data / "a", data / "a/0.png"):
        assert "is not a fieldmark run" in failure("run", data, "-o", folder, *TINY)
    assert "cannot write" in failure("run", data, "-o", data / "a/0.png/run", *TINY)
    assert contents(data.parent) == before


def test_hidden_files_beside_a_new_run_survive(data, out):
    (out / ".staging").mkdir(parents=True)
    (out / ".staging/mine").write_text("mine")
    fieldmark("subclasses", data, "-o", out, *TINY)
    assert (out / ".staging/mine").read_text() == "mine"


def test_a_run_inside_the_data_does_not_become_a_class(data):
    fieldmark(*SMALL_DEMO, "-o", data / "demo")
    for _ in range(2):
        assert fieldmark("run", data, "-o", data / "out", *TINY).stdout.startswith("48 images in 3 classes\n")


def test_no_output_replaces_an_input(data, run, tmp_path):
    table = write_csv(data / "list.rows.csv", manifest_rows(data))
    (tmp_path / "link").symlink_to(data)
    before = contents(tmp_path)
    for arguments in [
        ("embed", table, "-o", data / "list.npy", *TINY),
        ("embed", table, "-o", tmp_path / "link/list.npy", *TINY),
        ("embed", table, "-o", tmp_path / "missing/../link/list.npy", *TINY),
        ("run", run / "images.csv", "-o", run, *TINY),
        ("subclasses", data, "-o", run, "--features", run / "views/embedding.npy"),
        ("predict", run, data, "-o", data / "a/0.png"),
        ("predict", run, data, "-o", run / "images.csv"),
        ("predict", run / "classifier.json", data, "-o", run / "images.csv"),
        ("export", run, "-o", run / "images.csv"),
        ("export", run, "-o", table, "--data", table),
    ]:
        assert "would be replaced" in failure(*arguments, status=2)
    assert contents(tmp_path) == before


def test_an_output_file_cannot_be_a_folder_or_a_pipe(data, run, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for output in (data, tmp_path / "pipe"):
        assert "must be a file" in failure("predict", run, data, "-o", output, status=2)
    assert (tmp_path / "pipe").is_fifo()


def test_a_demo_replaces_an_earlier_demo(out):
    fieldmark(*SMALL_DEMO, "-o", out, "--seed", 1)
    fieldmark(*SMALL_DEMO, "-o", out)
    assert len(list(out.glob("creatures/*/*.jpg"))) == len(read_csv(out / "images.csv")) == 12


def test_a_demo_replaces_nothing_else(run, out, tmp_path):
    fieldmark(*SMALL_DEMO, "-o", out)
    assert "neither a folder" in failure("demo", "-o", out, "--encoder", "wrong", "--seed", 1)
    assert len(list(out.glob("creatures/*/*.jpg"))) == 12
    (out / "creatures/mine.txt").write_text("mine")
    before = contents(tmp_path)
    assert "mine.txt" in failure(*SMALL_DEMO, "-o", out)
    assert "other data" in failure(*SMALL_DEMO, "-o", run)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("result.json", "report run"),
        ("result.json", "export run -o f.csv"),
        ("result.json", "run data -o run"),
        ("thumbnails.json", "report run"),
        ("classifier.json", "predict run data"),
    ],
)
def test_a_later_format_is_explained(data, run, name, line):
    (run / name).write_text(json.dumps(read_json(run / name) | {"format": 99}))
    message = fieldmark(*line.split(), status=1, cwd=run.parent).stderr
    assert f"{name} has format 99, but this fieldmark reads up to format 1" in message
