#include "fieldmark/encoder/siglip.hpp"

#include "fieldmark/base/json.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/encoder/catalogue.hpp"
#include "fieldmark/encoder/tokenizer.hpp"
#include "fieldmark/runtime/hub.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

const Path fixtures = Path(FIELDMARK_SOURCE_DIR) / "tests/fixtures";
const Path tiny_model = fixtures / "tiny-siglip";

/// What transformers gave for a model, as recorded by tests/fixtures/record.py.
struct Reference {
  explicit Reference(const std::string& name)
      : folder(fixtures / "reference" / name),
        tokens(Json::parse(read_file(folder / "tokens.json"))),
        image_vectors(read_npy(folder / "images.npy")),
        phrase_vectors(read_npy(folder / "phrases.npy")) {}

  [[nodiscard]] std::vector<Image> images(int side) const {
    std::vector<Image> images(image_vectors.rows());
    for (std::size_t index = 0; index < images.size(); ++index) {
      images[index] = decode_square(read_file(folder / fmt::format("{}.png", index)), side);
    }
    return images;
  }

  [[nodiscard]] std::vector<std::string> phrases() const {
    std::vector<std::string> phrases(phrase_vectors.rows());
    for (std::size_t index = 0; index < phrases.size(); ++index) phrases[index] = tokens[index]["phrase"];
    return phrases;
  }

  void expect_tokens(const Path& model) const {
    const SiglipTokenizer tokenizer(model / "spiece.model");
    for (const Json& entry : tokens) {
      const std::vector<int> ids = entry["ids"];
      EXPECT_EQ(tokenizer.tokenize(entry["phrase"], static_cast<int>(ids.size())), ids) << entry["phrase"];
    }
  }

  void expect_vectors(const Path& model, Arithmetic arithmetic, float least_cosine) const {
    const auto tower = load_siglip_image_tower(model, arithmetic);
    const Matrix of_images = tower->encode(images(tower->side())).vectors;
    const Matrix of_phrases =
        compile_text_tower(read_siglip_text_model(model), arithmetic)->encode(phrases());
    EXPECT_GT(row_products(of_images, image_vectors).diagonal().minCoeff(), least_cosine);
    EXPECT_GT(row_products(of_phrases, phrase_vectors).diagonal().minCoeff(), least_cosine);
  }

  Path folder;
  Json tokens;
  Matrix image_vectors;
  Matrix phrase_vectors;
};

TEST(Siglip, TinyModelMatchesTransformersInEveryArithmetic) {
  const Reference reference("tiny");
  reference.expect_tokens(tiny_model);
  reference.expect_vectors(tiny_model, Arithmetic::float32, 0.999999F);
  reference.expect_vectors(tiny_model, Arithmetic::int8, 0.998F);
  reference.expect_vectors(tiny_model, fastest_arithmetic(), 0.998F);
}

TEST(Siglip, DefaultModelMatchesTransformers) {
  const Path model = fetch_model(default_model(), {});
  const Reference reference("default");
  reference.expect_tokens(model);
  reference.expect_vectors(model, Arithmetic::float32, 0.99999F);
  reference.expect_vectors(model, Arithmetic::int8, 0.995F);
  reference.expect_vectors(model, fastest_arithmetic(), 0.995F);
}

TEST(Siglip, AVectorDoesNotDependOnItsBatch) {
  const auto tower = load_siglip_image_tower(tiny_model, fastest_arithmetic());
  const auto images = Reference("tiny").images(tower->side());
  EXPECT_TRUE(tower->encode(images).vectors.row(3).isApprox(
      tower->encode(std::span(images).subspan(3, 1)).vectors, 1e-5F));
}

TEST(Siglip, RefusesAConfigThatItWouldMisread) {
  const ScratchFolder folder;
  copy(tiny_model, folder.path());
  const auto load_with = [&](const char* pointer, const Json& value) {
    Json config = Json::parse(read_file(tiny_model / "config.json"));
    config[Json::json_pointer(pointer)] = value;
    write_file(folder / "config.json", config.dump());
    load_siglip_image_tower(folder.path(), Arithmetic::float32);
  };
  EXPECT_THAT([&] { load_with("/model_type", "clip"); }, fails_with("model_type is \"clip\""));
  EXPECT_THAT([&] { load_with("/vision_config/hidden_act", "quick_gelu"); }, fails_with("quick_gelu"));
  EXPECT_THAT([&] { load_with("/vision_config/patch_size", 0); }, fails_with("patch_size is 0"));
  EXPECT_THAT([&] { load_with("/vision_config/hidden_size", 128); }, fails_with("config implies"));
}

}  // namespace
}  // namespace fieldmark
