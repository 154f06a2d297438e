#include "fieldmark/encoder/clip.hpp"

#include "fieldmark/base/json.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/encoder/catalogue.hpp"
#include "fieldmark/encoder/clip_config.hpp"
#include "fieldmark/encoder/clip_tokenizer.hpp"
#include "fieldmark/encoder/siglip.hpp"
#include "fieldmark/encoder/token_tower.hpp"
#include "support/matrices.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

// The references are what transformers and open_clip gave, as recorded by tests/fixtures/record_clip.py.
const Path fixtures = Path(FIELDMARK_SOURCE_DIR) / "tests/fixtures";
const Path references = fixtures / "reference/clip";

Json recorded() { return Json::parse(read_file(references / "tokens.json")); }

EncoderFiles files_in(const Path& folder) { return choose_encoder_files(file_names(folder), folder, false); }

void expect_ids(const std::vector<Path>& vocabulary, bool mends, const char* oracle) {
  const ClipTokenizer tokenizer(vocabulary, mends);
  const Json json = recorded();
  const std::vector<std::string> strings = json["strings"];
  const std::vector<std::vector<int>> ids = json["ids"][oracle];
  ASSERT_EQ(strings.size(), 1000);
  for (std::size_t index = 0; index < strings.size(); ++index)
    EXPECT_EQ(tokenizer.tokenize(strings[index], 77), ids[index]) << oracle << ": " << strings[index];
}

EncodedImages encode_pictures(const Path& model, Arithmetic arithmetic, int first, int count) {
  const auto tower = load_clip_image_tower(model, files_in(model), arithmetic);
  std::vector<Image> images(count);
  for (int index = 0; index < count; ++index) {
    const std::string bytes = read_file(references / fmt::format("{}.png", first + index));
    images[index] = decode_framed(bytes, tower->crop().value_or(Framing())).image;
  }
  return tower->encode(images);
}

Matrix encode_phrases(const Path& model, Arithmetic arithmetic, const std::vector<std::string>& phrases) {
  return compile_text_tower(read_clip_text_model(model, files_in(model)), arithmetic)->encode(phrases);
}

Vector cosines(const Matrix& ours, const std::string& reference) {
  return row_products(ours, read_npy(references / (reference + ".npy"))).diagonal();
}

TEST(Clip, TokensEqualTheReferencesOnAwkwardStrings) {
  expect_ids({fixtures / "tiny-clip/tokenizer.json"}, false, "transformers");
  expect_ids({fixtures / "tiny-open-clip/vocab.json", fixtures / "tiny-open-clip/merges.txt"}, true,
             "open_clip");
}

TEST(Clip, TokensEqualTheReferencesWithTheRealVocabulary) {
  PinnedModel model = paper_model();
  model.files.pop_back();  // The weights.
  Path folder;
  try {
    folder = fetch_model(model, {});
  } catch (const Error& failure) {
    GTEST_SKIP() << "CLIP's vocabulary is out of reach: " << failure.what();
  }
  expect_ids({folder / "vocab.json", folder / "merges.txt"}, false, "real transformers");
  expect_ids({folder / "vocab.json", folder / "merges.txt"}, true, "real open_clip");
}

TEST(Clip, TextStaysTextAndAHugeWordIsCut) {
  const ClipTokenizer tokenizer({fixtures / "tiny-clip/tokenizer.json"}, false);
  const int end = tokenizer.tokenize("", 77).back();
  EXPECT_THAT(tokenizer.pieces("a <|endoftext|> b"), testing::Not(testing::Contains(end)));
  const std::vector<int> ids = tokenizer.tokenize(std::string(200'000, 'a'), 77);
  EXPECT_EQ(ids.size(), 77);
  EXPECT_EQ(ids.back(), end);
  EXPECT_THAT([&] { return tokenizer.pieces("\xFF"); }, fails_with("not UTF-8"));
}

TEST(Clip, BothLayoutsMatchTheirLibraries) {
  for (const std::string name : {"tiny-clip", "tiny-open-clip"}) {
    for (const Arithmetic arithmetic : {Arithmetic::float32, Arithmetic::int8, fastest_arithmetic()}) {
      const bool exact = arithmetic == Arithmetic::float32;
      const Vector images =
          cosines(encode_pictures(fixtures / name, arithmetic, 0, 5).vectors, name + "-images");
      // The first three are only cropped. Resizing differs from Pillow's by a level here and there.
      EXPECT_GT(images.head(3).minCoeff(), exact ? 0.999999 : 0.995) << name;
      EXPECT_GT(images.minCoeff(), exact ? 0.9999 : 0.995) << name;
      const Matrix phrases = encode_phrases(fixtures / name, arithmetic, recorded()["phrases"]);
      EXPECT_GT(cosines(phrases, name + "-phrases").minCoeff(), exact ? 0.999999 : 0.995) << name;
    }
  }
}

TEST(Clip, AVectorDoesNotDependOnItsBatch) {
  const Path model = fixtures / "tiny-clip";
  const Arithmetic fast = fastest_arithmetic();
  EXPECT_TRUE(encode_pictures(model, fast, 0, 5)
                  .vectors.row(3)
                  .isApprox(encode_pictures(model, fast, 3, 1).vectors, 1e-5F));
  EXPECT_TRUE(encode_phrases(model, fast, {"a long yellow leaf", "a bird", "a leaf"})
                  .row(2)
                  .isApprox(encode_phrases(model, fast, {"a leaf"}), 1e-5F));
}

/// A copy of a tiny model, to be changed.
struct ChangedModel {
  explicit ChangedModel(const char* name) : original(fixtures / name) { copy(original, folder.path()); }

  /// Reads the model's settings with this one change.
  ClipConfig with(const char* file, const char* pointer, const Json& value) const {  // NOLINT(*-nodiscard)
    Json json = Json::parse(read_file(original / file));
    json[Json::json_pointer(pointer)] = value;
    write_file(folder / file, json.dump());
    return read_clip_config(folder.path(), files_in(folder.path()));
  }

  void expect_refusal(const char* file, const char* pointer, const Json& value, const char* message) const {
    EXPECT_THAT([&] { with(file, pointer, value); }, fails_with(message));
    write_file(folder / file, read_file(original / file));
  }

  Path original;
  ScratchFolder folder;
};

TEST(Clip, TheActivationComesFromTheConfigAndMatters) {
  const ChangedModel first("tiny-clip");
  first.with("config.json", "/text_config/hidden_act", "gelu");
  const ChangedModel second("tiny-open-clip");
  second.with("open_clip_config.json", "/model_cfg/quick_gelu", true);
  for (const ChangedModel* model : {&first, &second}) {
    const Matrix phrases = encode_phrases(model->folder.path(), Arithmetic::float32, recorded()["phrases"]);
    EXPECT_LT(cosines(phrases, model->original.filename().string() + "-phrases").minCoeff(), 0.999995);
  }
}

TEST(Clip, ReadsOldAndUnusualSettings) {
  const ChangedModel model("tiny-clip");
  EXPECT_EQ(model.with("config.json", "/text_config_dict/hidden_act", "gelu").text.activation,
            MlpActivation::gelu);
  const ClipConfig config = model.with("config.json", "/vision_config/layer_norm_eps", 1e-7);
  EXPECT_EQ(config.vision.epsilon, 1e-7F);
  EXPECT_EQ(config.text.epsilon, 1e-5F);
  const char* file = "preprocessor_config.json";
  EXPECT_EQ(model.with(file, "/size", 32).patches.crop.value_or(Framing()).short_side, 32);
  EXPECT_FALSE(model.with(file, "/size", {{"height", 28}, {"width", 28}}).patches.crop);
  EXPECT_EQ(model.with(file, "/image_processor/image_std", 0.5).patches.deviation[2], 0.5F);
  const ChangedModel open("tiny-open-clip");
  EXPECT_FALSE(open.with("open_clip_config.json", "/preprocess_cfg/resize_mode", "squash").patches.crop);
}

TEST(Clip, RefusesSettingsThatItWouldMisread) {
  const ChangedModel model("tiny-clip");
  model.expect_refusal("config.json", "/model_type", "bert", "model_type is \"bert\"");
  model.expect_refusal("config.json", "/vision_config/hidden_act", "relu", "the activation relu");
  model.expect_refusal("config.json", "/vision_config/image_size", {28, 56}, "image_size is [28,56]");
  model.expect_refusal("preprocessor_config.json", "/resample", 2, "resample is 2");
  model.expect_refusal("preprocessor_config.json", "/crop_size", 20, "crop_size is not");
  model.expect_refusal("preprocessor_config.json", "/image_std", 0, "must be positive");
  const ChangedModel open("tiny-open-clip");
  const char* file = "open_clip_config.json";
  open.expect_refusal(file, "/model_cfg/vision_cfg/timm_model_name", "convnext_base", "timm_model_name");
  open.expect_refusal(file, "/model_cfg/vision_cfg/layers", {3, 4, 6, 3}, "ResNet");
  open.expect_refusal(file, "/model_cfg/vision_cfg/pool_type", "avg", "pool_type");
  open.expect_refusal(file, "/model_cfg/text_cfg/no_causal_mask", true, "no_causal_mask");
  open.expect_refusal(file, "/preprocess_cfg/resize_mode", "longest", "resize_mode");
}

TEST(Clip, ChoosesFilesAndSaysWhatIsMissing) {
  const auto choosing = [](std::set<std::string> names) {
    return [names = std::move(names)] { return choose_encoder_files(names, "maker/model", true); };
  };
  EXPECT_THAT(choosing({"config.json", "model.safetensors", "open_clip_config.json",
                        "open_clip_model.safetensors", "tokenizer.json"})()
                  .all(),
              testing::ElementsAre("open_clip_config.json", "tokenizer.json", "open_clip_model.safetensors"));
  EXPECT_THAT(choosing({"open_clip_config.json", "open_clip_model.safetensors", "vocab.json"}),
              fails_with("vocab.json and merges.txt"));
  EXPECT_THAT(choosing({"config.json", "pytorch_model.bin"}), fails_with("torch.load('pytorch_model.bin'"));
  EXPECT_THAT(choosing({"open_clip_config.json", "open_clip_pytorch_model.bin"}),
              fails_with("'open_clip_model.safetensors')"));
  EXPECT_THAT(choosing({"config.json", "model.safetensors.index.json"}), fails_with("shards"));
  EXPECT_THAT(choosing({}), fails_with("has no config.json"));
}

/// The oracle is the ordinary tower, given embeddings that are moved a little either way.
void expect_gradients(const TextModel& model) {
  constexpr int length = 3;
  constexpr int phrases = 5;
  const auto tower = compile_token_tower(model, length);
  Random random(1);
  Rows words(std::size_t{length} * phrases);
  std::vector<std::string> texts(phrases);
  for (int slot = 0; slot < std::ssize(words); ++slot) {
    words[slot] = random.below(tower->words().size());
    texts[slot / length] += " " + tower->words()[words[slot]];
  }
  const Matrix tokens = take_rows(tower->embeddings(), words);
  ASSERT_EQ(model.embeddings(model.tokenizer->pieces(texts[4])), Matrix(tokens.bottomRows(length)));

  const Matrix step = normal_matrix(length, model.width, random) * 0.0005F;
  const auto moved = [&](float sign) {
    const auto positions =
        static_cast<Eigen::Index>(model.tokenizer->tokenize(texts[0], model.positions).size());
    Matrix shift = Matrix::Zero(positions, model.width);
    shift.middleRows(model.tokenizer->lead(), length) = sign * step;
    TextModel shifted = model;
    shifted.graph = [&](const Node& input, Arithmetic kind) {
      return model.graph(add(input, constant(shift)), kind);
    };
    return compile_text_tower(shifted, Arithmetic::float32)->encode(texts);
  };
  const Matrix change = (moved(1) - moved(-1)) / 2;
  const Matrix directions = normal_matrix(phrases, change.cols(), random);
  const Matrix gradient = tower->gradient(tokens, directions);
  for (int phrase = 0; phrase < phrases; ++phrase) {
    EXPECT_NEAR(gradient.middleRows(Eigen::Index{phrase} * length, length).cwiseProduct(step).sum(),
                change.row(phrase).dot(directions.row(phrase)), 0.01 * change.row(phrase).norm());
  }
}

TEST(TokenTower, GradientsOfBothTextTowersEqualFiniteDifferences) {
  expect_gradients(read_siglip_text_model(fixtures / "tiny-siglip"));
  for (const Path& model : {fixtures / "tiny-clip", fixtures / "tiny-open-clip"})
    expect_gradients(read_clip_text_model(model, files_in(model)));
}

}  // namespace
}  // namespace fieldmark
