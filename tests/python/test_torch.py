"""The PyTorch adapter on the CPU, against the libraries' own pipelines and the built-in encoders."""

import gzip
import pickle
import shutil

import numpy as np
import pytest
from PIL import Image
from support import FIXTURES, draw_classes, read_csv
from support import fieldmark as command

import fieldmark

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
open_clip = pytest.importorskip("open_clip")

from fieldmark.torch import TorchEncoder  # noqa: E402

PHRASES = ["a red bird", "A Small, GREY stone!", "leaf", "a very long phrase " * 20]
OPEN_CLIP = f"local-dir:{FIXTURES / 'tiny-open-clip'}"


@pytest.fixture(scope="module")
def images():
    """Smooth, in shapes that leave odd margins."""
    blotches = np.random.default_rng(0).integers(0, 256, (3, 6, 6, 3), dtype=np.uint8)
    shapes = [(70, 56), (56, 90), (40, 40)]
    return [Image.fromarray(small).resize(shape) for small, shape in zip(blotches, shapes, strict=True)]


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    folder = shutil.copytree(FIXTURES / "tiny-siglip", tmp_path_factory.mktemp("models") / "siglip")
    transformers.SiglipImageProcessor(size={"height": 30, "width": 30}).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    """That of the tiny open_clip model."""
    file = tmp_path_factory.mktemp("merges") / "merges.gz"
    file.write_bytes(gzip.compress((FIXTURES / "tiny-open-clip/merges.txt").read_bytes().strip()))
    return open_clip.tokenizer.SimpleTokenizer(str(file), context_length=24)


def assert_alike(ours, theirs, least=0.99999):
    ours, theirs = (torch.as_tensor(vectors).detach() for vectors in (ours, theirs))
    assert ours.shape == theirs.shape
    assert torch.cosine_similarity(ours, theirs, dim=-1).min() > least


def embedded(images, encoder, **options):
    return fieldmark.embed(images, encoder=encoder, **options).vectors


@pytest.mark.parametrize("family", ["siglip", "clip"])
def test_transformers_models_follow_their_own_pipeline(family, siglip, images):
    folder = siglip if family == "siglip" else FIXTURES / "tiny-clip"
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    pixels = transformers.AutoImageProcessor.from_pretrained(folder)(images, return_tensors="pt")
    positions = model.config.text_config.max_position_embeddings
    ids = transformers.AutoTokenizer.from_pretrained(folder)(
        PHRASES, padding="max_length", truncation=True, max_length=positions, return_tensors="pt"
    ).input_ids
    theirs = model(input_ids=ids, **pixels)
    for encoder in (TorchEncoder(folder, device="cpu"), TorchEncoder(model, device="cpu")):
        assert_alike(embedded(images, encoder), theirs.image_embeds, 0.9999)
        assert_alike(encoder.encode_texts(PHRASES), theirs.text_embeds)
        assert [encoder.cuts(phrase) for phrase in PHRASES] == [False, False, False, True]
    assert_alike(embedded(images, encoder), embedded(images, folder, precision="exact"))


def test_siglip_2_gets_lower_case_and_bilinear_resizing(siglip, images):
    model = transformers.AutoModel.from_pretrained(siglip, dtype=torch.float32)
    processor = transformers.SiglipImageProcessor(size={"height": 30, "width": 30}, resample=2)
    cased = transformers.SiglipTokenizer(str(siglip / "spiece.model"), do_lower_case=False)
    encoder = TorchEncoder(model, processor=processor, tokenizer=cased, device="cpu")
    assert_alike(*encoder.encode_texts(["A RED Bird", "a red bird"]))
    theirs = model.vision_model(**processor(images, return_tensors="pt")).pooler_output
    assert encoder.resample == "bilinear"
    assert_alike(embedded(images, encoder), theirs, 0.9999)


@pytest.mark.parametrize("framing", [{}, {"image_resize_mode": "squash", "image_interpolation": "bilinear"}])
def test_open_clip_models_follow_their_own_pipeline(framing, tokenizer, images):
    model, _, transform = open_clip.create_model_and_transforms(OPEN_CLIP, **framing)
    encoder = TorchEncoder(
        model if framing else FIXTURES / "tiny-open-clip", tokenizer=tokenizer, device="cpu"
    )
    theirs = model.eval().encode_image(torch.stack([transform(image) for image in images]))
    assert_alike(embedded(images, encoder), theirs, 0.9999)
    assert_alike(encoder.encode_texts(PHRASES), model.encode_text(tokenizer(PHRASES)))


def test_regions_are_the_pooling_head_on_one_cell(tokenizer):
    """With 14 x 14 patches, as in the real model, a cell is the mean of four."""
    vision = {"timm_model_name": "test_vit", "timm_pool": "map", "timm_proj": "none", "image_size": 28}
    model = open_clip.CLIP(64, vision, {"layers": 1, "width": 8, "heads": 1, "vocab_size": 1114})
    trunk = type(model.visual.trunk)(28, 2, 3, 0, "map", 64, 1, 2, class_token=False)
    model.visual.trunk = trunk
    model.visual.preprocess_cfg = {"size": 28, "mean": (0.5,) * 3, "std": (0.5,) * 3}
    pixels = np.random.default_rng(0).integers(0, 256, (2, 28, 28, 3), dtype=np.uint8)
    vectors, regions = TorchEncoder(model, tokenizer=tokenizer, device="cpu").encode_images_and_regions(
        pixels
    )
    inputs = torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1
    assert_alike(vectors, model.encode_image(inputs))
    cell = trunk.forward_features(inputs).reshape(2, 14, 14, 64)[:, 2:4, 10:12].mean(dim=(1, 2))
    assert regions.shape == (2, 7, 7, 64)
    assert_alike(regions[:, 1, 5], trunk.forward_head(cell[:, None]))


def test_a_run_is_that_of_the_built_in_encoder_which_can_take_it_over(siglip, tmp_path):
    data = draw_classes(tmp_path / "data")
    run = fieldmark.describe(data, tmp_path / "run", encoder=TorchEncoder(siglip, device="cpu"))
    built_in = fieldmark.describe(data, tmp_path / "built-in", encoder=siglip, precision="exact")
    assert run.marks.select_dtypes(exclude="number").equals(built_in.marks.select_dtypes(exclude="number"))
    command("predict", tmp_path / "run", data, "--encoder", siglip, "-o", tmp_path / "predicted.csv")
    predicted = [row["predicted"] for row in read_csv(tmp_path / "predicted.csv")]
    assert predicted == list(run.predict(data)["predicted"])
    assert len(run.predict(data, encoder=TorchEncoder(siglip, device="cpu", dtype="float16"))) == 48


def test_training_is_neither_disturbed_nor_missed(siglip, images):
    model = transformers.AutoModel.from_pretrained(siglip)
    for layer in model.vision_model.encoder.layers:
        layer.self_attn.dropout = 0.5
    model.vision_model.train()
    encoder = TorchEncoder(model, device="cpu")
    before, identity = embedded(images, encoder), encoder.identity
    assert (model.vision_model.training, model.text_model.training) == (True, False)
    assert identity == TorchEncoder(siglip).identity
    with torch.no_grad():
        model.text_model.embeddings.token_embedding.weight[-1, 0] += 1e-3  # No probe has this token.
        assert encoder.identity != identity
        model.vision_model.head.mlp.fc2.bias += 1
    assert not np.allclose(embedded(images, encoder), before, atol=1e-3)


def test_pickles_hold_the_name_or_else_the_weights(siglip):
    named, loaded = TorchEncoder(siglip), TorchEncoder(transformers.AutoModel.from_pretrained(siglip))
    for encoder in (named, loaded):
        vectors = encoder.encode_texts(PHRASES)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(encoder)).encode_texts(PHRASES), vectors)
    assert len(pickle.dumps(named)) < 1000


def test_what_cannot_be_done_right_is_refused(siglip, images):
    model = transformers.AutoModel.from_pretrained(siglip)
    oblong = transformers.SiglipImageProcessor(size={"height": 30, "width": 40})
    letterboxed = open_clip.create_model(OPEN_CLIP, force_preprocess_cfg={"resize_mode": "longest"})
    for encoder, message in [
        (TorchEncoder("ViT-B-32"), "needs `pretrained`"),
        (TorchEncoder(model.vision_model), "does not encode both"),
        (TorchEncoder(torch.nn.Linear(1, 1)), "neither of transformers nor of open_clip"),
        (TorchEncoder(model, processor=oblong), "neither stretches to a square"),
        (TorchEncoder(letterboxed), "tokenizer"),
        (TorchEncoder(letterboxed, tokenizer=len), "'longest'"),
        (TorchEncoder(model, device="cuda:99"), "PyTorch finds"),
    ]:
        with pytest.raises(fieldmark.UsageError, match=message):
            embedded(images, encoder)
