"""decisions.json, against a run whose subclasses the tests set by editing images.csv, as a rerun would."""

import json

import pytest
from support import TINY, failure, fieldmark, read_csv, write_csv

# The run's 48 rows are 16 each of a, b and c. A digit is a subclass; x and y form an unsure split.
FIRST = "1" * 6 + "2" * 6 + "3" * 4 + "x" * 8 + "y" * 8 + "." * 16
UNTOUCHED = ["b"] * 16 + ["c"] * 16


class Review:
    def __init__(self, run):
        self.run = run
        self.rows = read_csv(run / "images.csv")
        self.notes = ""
        self.table = []
        self.regroup(FIRST)

    def regroup(self, groups):
        for row, group in zip(self.rows, groups.ljust(48, "."), strict=True):
            row["subclass"] = group if group.isdigit() else ""
            row["unsure_group"] = {"x": "1", "y": "2"}.get(group, "")
        write_csv(self.run / "images.csv", self.rows)

    def hashes(self, *rows):
        return [self.rows[row]["hash"] for row in rows]

    def rename(self, label, *rows):
        return {"action": "rename", "images": self.hashes(*rows), "label": label}

    def labels(self, *decisions):
        (self.run / "decisions.json").write_text(json.dumps({"format": 1, "decisions": decisions}))
        self.notes = fieldmark("export", self.run, "-o", self.run / "new.csv").stderr
        self.table = read_csv(self.run / "new.csv")
        return [row["label"] for row in self.table]


@pytest.fixture
def review(run):
    return Review(run)


def test_an_unsure_split_is_exported_only_when_named(review):
    assert review.labels()[16:] == UNTOUCHED
    assert review.labels(review.rename("spotted", 17))[16:32] == ["spotted"] * 8 + ["b"] * 8


def test_one_short_hash_renames_a_subclass(review):
    decision = {"action": "rename", "images": [review.hashes(7)[0][:8].upper()], "label": "tabby", "note": ""}
    assert review.labels(decision) == ["a-1"] * 6 + ["tabby"] * 6 + ["a-3"] * 4 + UNTOUCHED
    assert review.notes == ""
    columns = ("old_label", "machine_label", "person_label")
    assert [review.table[6][name] for name in columns] == ["a", "a-2", "tabby"]
    assert [review.table[0][name] for name in columns] == ["a", "a-1", ""]


def test_merges_and_rejections(review):
    merge = {"action": "merge", "groups": [review.hashes(0), review.hashes(12)], "label": "plain"}
    reject = {"action": "reject", "images": review.hashes(6)}
    assert review.labels(merge, reject) == ["plain"] * 6 + ["a"] * 6 + ["plain"] * 4 + UNTOUCHED
    review.regroup("1" * 6 + "2" * 6 + "1" * 4)
    assert review.labels(merge, reject) == ["plain"] * 6 + ["a"] * 6 + ["plain"] * 4 + UNTOUCHED
    assert review.notes == ""


def test_moves_win_whatever_their_order(review):
    to_class = {"action": "move", "images": review.hashes(1), "label": "c"}
    to_group = {"action": "move", "images": review.hashes(40), "with": review.hashes(2, 3)}
    labels = review.labels(to_class, to_group, review.rename("tabby", 0, 1))
    assert (labels[:3], labels[40]) == (["tabby", "c", "tabby"], "tabby")
    review.regroup("2" * 6 + "1" * 10)
    assert review.labels(to_group)[40] == "a-2"


def test_a_move_with_scattered_companions_is_not_made(review):
    labels = review.labels({"action": "move", "images": review.hashes(40), "with": review.hashes(0, 6)})
    assert labels[40] == "c"
    assert "nothing is moved" in review.notes


def test_a_subclass_number_as_a_label_draws_a_warning(review):
    assert review.labels({"action": "move", "images": review.hashes(0), "label": "a-2"})[0] == "a-2"
    assert "a rerun may change" in review.notes


def test_a_rename_follows_a_renumbered_subclass_that_gained_and_lost_members(review):
    review.regroup("1" + "2" * 3 + "1" + "2" * 3 + "1" * 8)
    labels = review.labels(review.rename("tabby", 0, 1, 2))
    assert labels[:16] == ["tabby"] * 4 + ["a-1"] + ["tabby"] * 3 + ["a-1"] * 8
    assert review.notes == ""


@pytest.mark.parametrize(("groups", "other"), [("", "a"), ("1" * 2 + "2" * 14, "a-2")])
def test_without_a_matching_subclass_only_the_named_images_change(review, groups, other):
    review.regroup(groups)
    assert review.labels(review.rename("tabby", 0, 1, 2, 3))[:16] == ["tabby"] * 4 + [other] * 12
    assert "decision 1 (rename): no subclass holds most" in review.notes


def test_two_names_for_subclasses_that_have_fused_do_not_spread(review):
    review.regroup("1" * 12 + "2" * 4)
    labels = review.labels(review.rename("tabby", 0), review.rename("ginger", 6))
    assert labels[:12] == ["tabby"] + ["a-1"] * 5 + ["ginger"] + ["a-1"] * 5
    assert review.notes.count("another decision matches the same subclass") == 2


def test_images_that_are_gone_are_reported_and_the_rest_decide(review):
    decision = {"action": "rename", "images": ["0" * 64, "1" * 64, *review.hashes(0)], "label": "tabby"}
    gone = {"action": "reject", "images": ["2" * 64]}
    assert review.labels(decision, gone)[:7] == ["tabby"] * 6 + ["a-2"]
    assert "decision 1 (rename): the data lacks 2 of the 3" in review.notes
    assert "decision 2 (reject): the data lacks 1 of the 1" in review.notes


def test_a_rerun_keeps_the_file_and_another_can_be_given(review, data, tmp_path):
    review.labels({"action": "move", "images": review.hashes(0), "label": "kept"})
    fieldmark("run", data, "-o", review.run, "--seed", 1, *TINY)
    fieldmark("export", review.run, "-o", tmp_path / "f.csv")
    assert read_csv(tmp_path / "f.csv")[0]["label"] == "kept"
    other = tmp_path / "other.json"
    other.write_text('{"format": 1, "decisions": []}', encoding="utf-8-sig")
    fieldmark("export", review.run, "-o", tmp_path / "f.csv", "--decisions", other)
    assert not any(row["person_label"] for row in read_csv(tmp_path / "f.csv"))
    assert "would be replaced" in failure("export", review.run, "-o", other, "--decisions", other, status=2)


def one(decision):
    return json.dumps({"format": 1, "decisions": [decision]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 1,\n"decisions": [,]}', "line 2"),
        ("[]", '"format": 1'),
        ('{"format": 2, "decisions": []}', "has format 2"),
        ('{"format": 1}', 'a list named "decisions"'),
        (one("reject"), "rename, merge, reject, move"),
        (one({"action": "split"}), "rename, merge, reject, move"),
        (one({"action": "rename", "subclass": 2, "label": "x"}), 'has the key "subclass"'),
        (one({"action": "rename", "images": ["0" * 8]}), 'decision 1 (rename) has no "label"'),
        (one({"action": "rename", "images": ["0" * 8], "label": " "}), "should be some text"),
        (one({"action": "reject", "images": "0" * 8}), "a list of hashes"),
        (one({"action": "reject", "images": []}), "a list of hashes"),
        (one({"action": "reject", "images": ["a/0.png"]}), '"a/0.png" is not a hash'),
        (one({"action": "reject", "images": ["abc"]}), "8 digits"),
        (one({"action": "reject", "images": [12345678]}), "in quotes"),
        (one({"action": "merge", "groups": [["0" * 8]], "label": "x"}), "two or more lists"),
        (one({"action": "move", "images": ["0" * 8], "with": ["1" * 8], "label": "x"}), 'the key "label"'),
    ],
)
def test_bad_decisions_are_explained(run, tmp_path, text, message):
    (run / "decisions.json").write_text(text)
    error = failure("export", run, "-o", tmp_path / "f.csv")
    assert "decisions.json" in error
    assert message in error
    assert not (tmp_path / "f.csv").exists()
