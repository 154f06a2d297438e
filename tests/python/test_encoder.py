"""Python objects as encoders."""

import _thread
import gc
import hashlib
import os
import pickle
import shutil
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from support import FIXTURES, draw_classes, failure, read_json

import fieldmark

WIDTH = 24


class Projection:
    """A random projection of the pixels. `noise` stands for another machine's rounding."""

    size = 8

    def __init__(self, seed=0, noise=0.0, **settings):
        self.weights = np.random.default_rng(seed).normal(size=(8 * 8 * 3, WIDTH))
        self.weights += noise * np.random.default_rng(99).normal(size=self.weights.shape)
        self.seen = 0
        vars(self).update(settings)

    def encode_images(self, images):
        self.seen += len(images)
        return (images.reshape(len(images), -1) - 128.0) @ self.weights


class Both(Projection):
    def encode_texts(self, texts):
        seeds = [list(hashlib.sha256(text.encode()).digest()[:4]) for text in texts]
        return [np.random.default_rng(seed).normal(size=WIDTH) for seed in seeds]


PROBES = 6  # Three images, twice.


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return draw_classes(tmp_path_factory.mktemp("photos"))


@pytest.fixture(scope="module")
def described(photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("described") / "run"
    fieldmark.describe(photos, folder, encoder=Both())
    return folder


def noise(count, height=8, width=8):
    return np.random.default_rng(count).integers(0, 256, (count, height, width, 3), dtype=np.uint8)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def vectors_of(images, encoder, **options):
    return fieldmark.embed(images, encoder=encoder, **options).vectors


@pytest.mark.parametrize("scale", [1, 1e30, 1e-30])
def test_vectors_are_the_objects_at_unit_length(scale):
    images, encoder = noise(50), Projection()
    expected = unit(encoder.encode_images(images))
    encoder.weights *= scale
    np.testing.assert_allclose(vectors_of(images, encoder), expected, atol=1e-6)
    assert isinstance(encoder, fieldmark.ImageEncoder)
    assert not isinstance(encoder, fieldmark.Encoder)


@pytest.mark.parametrize(
    ("settings", "resized", "corner"),
    [
        ({}, (8, 8), (0, 0)),
        ({"resample": "bilinear"}, (8, 8), (0, 0)),
        ({"crop": True}, (11, 8), (2, 0)),
        ({"crop": True, "crop_rounding": "down"}, (11, 8), (1, 0)),
        ({"crop": 16}, (22, 16), (7, 4)),
    ],
)
def test_images_are_framed_as_by_pillow(settings, resized, corner):
    image, encoder = Image.fromarray(noise(1, 8, 11)[0]).resize((44, 32)), Projection(**settings)
    scaled = image.resize(resized, Image.Resampling[settings.get("resample", "bicubic").upper()])
    framed = np.asarray(scaled.crop((*corner, corner[0] + 8, corner[1] + 8)))
    assert vectors_of([image], encoder)[0] @ unit(encoder.encode_images(framed[None]))[0] > 0.999


def test_without_an_identity_nothing_is_reused_even_where_the_probes_agree(capsys):
    images = noise(5)

    class Flipped(Projection):
        def encode_images(self, batch):
            is_ours = [(image == images).all(axis=(1, 2, 3)).any() for image in batch]
            return super().encode_images(batch) * np.where(is_ours, -1, 1)[:, None]

    np.testing.assert_allclose(vectors_of(images, Projection()), -vectors_of(images, Flipped()))
    assert "states no identity" in capsys.readouterr().err


def test_an_identity_allows_caching_but_not_across_training_or_framing():
    images, encoder = noise(20), Projection(identity="cached")
    first = vectors_of(images, encoder)
    encoder.seen = 0
    np.testing.assert_array_equal(vectors_of(images, encoder), first)
    assert encoder.seen == PROBES
    for change in ({"noise": 1e-4}, {"crop": True}, {"resample": "bilinear"}, {"identity": "another"}):
        changed = Projection(**{"identity": "cached", **change})
        vectors_of(images, changed)
        assert changed.seen == PROBES + 20, change


def test_a_run_predicts_in_another_process_whose_floats_differ(described, photos, tmp_path):
    (tmp_path / "encoder").write_bytes(pickle.dumps(Both(noise=0.01)))
    script = (
        "import pickle, sys, fieldmark; sys.path[:0] = sys.argv[4:];"
        "run = fieldmark.load(sys.argv[1], encoder=pickle.load(open(sys.argv[2], 'rb')));"
        "print(*run.predict(sys.argv[3])['predicted'])"
    )
    command = [sys.executable, "-c", script, described, tmp_path / "encoder", photos, *sys.path]
    there = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert there == list(fieldmark.load(described, encoder=Both()).predict(photos)["predicted"])
    assert len(there) == 48


def test_a_run_refuses_other_encoders(described, photos):
    class Reworded(Both):
        def encode_texts(self, texts):
            return super().encode_texts([text.upper() for text in texts])

    others = [
        Both(seed=1),
        Both(noise=0.2),
        Both(crop=True),
        Reworded(),
        Projection(),
        FIXTURES / "tiny-siglip",
    ]
    for other in others:
        with pytest.raises(fieldmark.Error, match="is not the model that this classifier was made with"):
            fieldmark.load(described).predict(photos, encoder=other)
    assert "was the Python object Both" in failure("predict", described, photos)
    assert read_json(described / "result.json")["describe"]["settings"]["encoder"] == "python:Both"


def test_stated_identities_must_be_equal(photos, tmp_path):
    run = fieldmark.describe(photos, tmp_path / "run", encoder=Both(identity="first"))
    assert len(run.predict(photos, encoder=Both(identity="first", noise=0.01))) == 48
    with pytest.raises(fieldmark.Error, match="Has it been trained since"):
        run.predict(photos, encoder=Both(identity="second"))


def test_a_damaged_fingerprint_is_an_error(described, photos, tmp_path):
    file = shutil.copytree(described, tmp_path / "run") / "classifier.json"
    file.write_text(file.read_text().replace("extents", "x"))
    with pytest.raises(fieldmark.Error, match="cannot read the fingerprint of python:Both"):
        fieldmark.load(file.parent).predict(photos, encoder=Both(noise=0.01))


def test_images_alone_give_subclasses_but_no_marks(tmp_path):
    data = draw_classes(tmp_path / "data", "abc", count=30)
    for file in list((data / "c").iterdir()):
        file.rename(data / "b" / f"c{file.name}")
    (data / "c").rmdir()
    run = fieldmark.run(data, tmp_path / "run", encoder=Projection())
    assert run.images.query("label == 'b'")["subclass"].nunique() == 2
    assert "describe" not in run.result
    encoder = Projection()
    with pytest.raises(fieldmark.UsageError, match="has no encode_texts"):
        fieldmark.describe(data, tmp_path / "other", encoder=encoder)
    assert encoder.seen == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda vectors: vectors[1:], r"gave the shape \(\d+, 24\), but must give \(\d+, D\)"),
        (lambda vectors: vectors[:, None], "gave the shape"),
        (lambda vectors: vectors[:, :0], "gave the shape"),
        (lambda vectors: vectors[:, :5], "gave 5 values for an image, but 24"),
        (lambda vectors: [*vectors[1:], [1.0]], "rows of different lengths"),
        (lambda vectors: None, "gave a NoneType"),
        (lambda vectors: vectors * 1j, "real numbers"),
        (lambda vectors: vectors * np.nan, "NaN or infinity"),
        (lambda vectors: vectors * 0, "only zeros"),
    ],
)
def test_bad_vectors_are_refused(spoil, message):
    class Spoiled(Projection):
        def encode_images(self, images):
            vectors = super().encode_images(images)
            return spoil(vectors) if self.seen > PROBES else vectors

    with pytest.raises(fieldmark.Error, match=message):
        vectors_of(noise(10), Spoiled(), threads=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"size": 0}, "Projection.size is 0"),
        ({"crop": 4}, "from 8 to 32"),
        ({"batch_size": 1.5}, "whole number"),
        ({"resample": "lanczos"}, "'bicubic' or 'bilinear'"),
        ({"identity": 3}, "must be a string"),
        ({"encode_texts": lambda texts: np.ones((len(texts), 3))}, "gave 3 values for a phrase"),
        ({"encode_images": lambda images: np.random.default_rng().random((len(images), 4))}, "training mode"),
        ({"encode_images_and_regions": lambda images: images}, "a pair of vectors and regions"),
        ({"encode_images_and_regions": lambda images: (images[:, 0, 0], images[:, 1:])}, "regions of shape"),
    ],
)
def test_bad_objects_are_refused(settings, message):
    with pytest.raises(fieldmark.Error, match=message):
        vectors_of(noise(2), Projection(**settings))


def test_what_is_no_encoder_is_refused():
    for given, message in ((3, "an object with encode_images"), (Projection, "give an object of it")):
        with pytest.raises(TypeError, match=message):
            vectors_of(noise(2), given)
    with pytest.raises(fieldmark.UsageError, match="chooses its device itself"):
        vectors_of(noise(2), Projection(), device="GPU")


@pytest.mark.parametrize("raised", [KeyError("ours"), fieldmark.ReadError("ours"), SystemExit(3)])
def test_exceptions_arrive_as_themselves_and_the_object_is_let_go(raised):
    class Failing(Projection):
        def encode_images(self, images):
            if self.seen > 20:
                raise raised
            return super().encode_images(images)

    encoder = Failing(batch_size=4)
    with pytest.raises(type(raised)) as caught:
        vectors_of(noise(60), encoder)
    assert caught.value is raised
    reference, raised.__traceback__ = weakref.ref(encoder), None
    del encoder, caught
    gc.collect()
    assert reference() is None


class Sleeper(Projection):
    """Stands for a GPU. It writes each answer into the same memory."""

    batch_size = 4

    def __init__(self, seconds):
        super().__init__()
        self.seconds, self.calls, self.memory = seconds, [], np.zeros((4, WIDTH), np.float32)

    def encode_images(self, images):
        start = time.perf_counter()
        self.memory[: len(images)] = super().encode_images(images)
        time.sleep(self.seconds)
        self.calls.append((start, time.perf_counter()))
        return self.memory[: len(images)]


def test_calls_never_overlap_even_between_jobs():
    encoder, images = Sleeper(0.002), noise(40)
    with ThreadPoolExecutor(3) as pool:
        for vectors in pool.map(lambda _: vectors_of(images, encoder), range(3)):
            np.testing.assert_allclose(vectors, unit(Projection().encode_images(images)), atol=1e-6)
    times = np.ravel(encoder.calls)
    assert (np.diff(times) >= 0).all()


def test_ctrl_c_stops_the_job():
    class Interrupting(Sleeper):
        def encode_images(self, images):
            if self.seen == PROBES:
                _thread.interrupt_main()
            return super().encode_images(images)

    encoder = Interrupting(0.1)
    with pytest.raises(KeyboardInterrupt):
        vectors_of(noise(400), encoder)
    assert encoder.seen < 100


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="needs two cores")
def test_the_next_batch_is_decoded_while_the_encoder_works(tmp_path):
    for number, image in enumerate(noise(24, 400, 400)):
        Image.fromarray(image).save(tmp_path / f"{number}.jpg")

    def usual_wait(threads):
        encoder = Sleeper(0.1)
        vectors_of(sorted(tmp_path.glob("*.jpg")), encoder, threads=threads)
        starts, ends = np.array(encoder.calls[2:]).T
        return np.median(starts[1:] - ends[:-1])

    assert usual_wait(2) < usual_wait(1) / 3


def test_a_trained_model_knows_its_object_again(photos, tmp_path):
    model = tmp_path / "net.onnx"
    fieldmark.train(photos, model, encoder=Projection())
    assert fieldmark.explain(photos, model=model, explainer="gradient", encoder=Projection(noise=0.01))
    with pytest.raises(fieldmark.Error, match="not the encoder that the model was trained on"):
        fieldmark.explain(photos, model=model, explainer="gradient", encoder=Projection(seed=1))


def test_the_estimator_clones_and_pickles_with_its_object(photos):
    files = sorted(photos.glob("*/*.png"))
    labels = [file.parent.name for file in files]
    fitted = clone(fieldmark.FieldMarkClassifier(encoder=Both())).fit(files, labels)
    revived = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(revived.predict_proba(files), fitted.predict_proba(files))
