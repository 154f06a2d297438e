"""What a split follows, and images that cannot be read beside the user's vectors."""

import numpy as np
from support import TINY, blobs, draw, draw_classes, fieldmark, read_csv, result_of, write_csv


def follows(tmp_path, out, rows):
    """The rows alternate between two far-apart groups."""
    features = blobs(tmp_path / "f.npy", [index % 2 for index in range(len(rows))])
    fieldmark("subclasses", write_csv(tmp_path / "list.csv", rows), "-o", out, "--features", features)
    return {entry["name"]: entry for entry in result_of(out)["subclasses"]["classes"][0]["follows"]}


def test_numbers_keep_their_order_with_either_kind_of_comma(tmp_path, out):
    noise = np.random.default_rng(0).permutation(80)
    rows = [
        {
            "label": "x",
            "height": f"{500 + 1000 * (index % 2) + index:,}",
            "depth": f"{index % 2 * 10 + index / 100:.2f}".replace(".", ","),
            "noise": noise[index],
        }
        for index in range(80)
    ]
    found = follows(tmp_path, out, rows)
    assert set(found) == {"height", "depth"}
    heights = sorted(float(found["height"][side].split()[-1]) for side in ("inside", "elsewhere"))
    assert np.allclose(heights, [540, 1540], atol=5)


def test_a_split_that_follows_an_outer_folder_is_noticed(tmp_path, out):
    rows = [{"path": f"site{index % 2}/x/roll{index // 20}/{index}.png", "label": "x"} for index in range(80)]
    for index, row in enumerate(rows):
        draw(tmp_path / row["path"], (120, 120, 120), index)
    [(name, found)] = follows(tmp_path, out, rows).items()
    assert name == "outer folder"
    assert {found["inside"], found["elsewhere"]} == {"site0", "site1"}


def test_marks_are_found_from_given_vectors_when_some_images_are_damaged_or_gone(tmp_path, out):
    data = draw_classes(tmp_path / "data")
    fieldmark("embed", data, "-o", tmp_path / "f.npy", *TINY)
    (data / "b/3.png").write_text("no longer a picture")
    for file in (data / "c").iterdir():
        file.unlink()
    fieldmark("describe", tmp_path / "f.rows.csv", "-o", out, "--features", tmp_path / "f.npy", *TINY)
    assert all(row["predicted"] for row in read_csv(out / "images.csv"))
    assert result_of(out)["data"]["images"] == 48
