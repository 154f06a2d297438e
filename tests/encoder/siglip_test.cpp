#include "fieldmark/encoder/siglip.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/encoder/catalogue.hpp"
#include "fieldmark/encoder/merging.hpp"
#include "fieldmark/encoder/tokenizer.hpp"
#include "fieldmark/runtime/hub.hpp"
#include "support/matrices.hpp"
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

TEST(Merging, TinyModelMatchesARestatementInTorch) {
  const Reference reference("tiny");
  const Matrix recorded = read_npy(reference.folder / "merged.npy");
  const auto tower = load_merging_siglip_tower(tiny_model, Arithmetic::float32);
  const EncodedImages encoded = tower->encode(reference.images(tower->side()));
  ASSERT_EQ(encoded.regions.size(), 5);
  for (Eigen::Index image = 0; image < 5; ++image) {
    EXPECT_TRUE(encoded.vectors.row(image).isApprox(recorded.row(image * 17), 1e-4F)) << image;
    EXPECT_TRUE(encoded.regions[image].isApprox(recorded.middleRows(image * 17 + 1, 16), 1e-4F)) << image;
  }
  EXPECT_FALSE(encoded.vectors.isApprox(reference.image_vectors, 1e-2F));
}

TEST(Merging, DefaultModelStaysNearTransformers) {
  const Reference reference("default");
  const auto tower = load_merging_siglip_tower(fetch_model(default_model(), {}), fastest_arithmetic());
  const EncodedImages encoded = tower->encode(reference.images(tower->side()));
  EXPECT_GT(encoded.vectors.row(0).dot(reference.image_vectors.row(0)), 0.97F);
  EXPECT_EQ(encoded.regions[0].rows(), 49);
}

TEST(Merging, AVectorDependsNeitherOnItsBatchNorOnTheThreads) {
  const auto images = Reference("tiny").images(30);
  for (const Arithmetic arithmetic : {Arithmetic::int8, fastest_arithmetic()}) {
    const EncodedImages together = load_merging_siglip_tower(tiny_model, arithmetic)->encode(images);
    with_threads(1, [&] {
      const auto tower = load_merging_siglip_tower(tiny_model, arithmetic);
      for (int image = 0; image < std::ssize(images); ++image) {
        const EncodedImages alone = tower->encode(std::span(images).subspan(image, 1));
        EXPECT_TRUE(alone.vectors.isApprox(together.vectors.row(image), 1e-5F)) << image;
        EXPECT_TRUE(alone.regions[0].isApprox(together.regions[image], 1e-5F)) << image;
      }
    });
  }
}

/// The weighted sum of squares about the groups' centres.
float sum_of_squares(const Matrix& points, const Vector& weights, const Rows& groups) {
  float sum = 0;
  for (const Rows& rows : rows_by_group(groups, static_cast<int>(groups.size()))) {
    RowVector centre = RowVector::Zero(points.cols());
    float total = 0;
    for (const int row : rows) {
      centre += weights[row] * points.row(row);
      total += weights[row];
    }
    for (const int row : rows) sum += weights[row] * (points.row(row) - centre / total).squaredNorm();
  }
  return sum;
}

TEST(Merging, EachJoinAddsLeastToTheSumOfSquares) {
  for (int seed = 0; seed < 3; ++seed) {
    Random random(seed);
    const Matrix points = normal_matrix(16, 3, random);
    const Vector weights = normal_matrix(16, 1, random).array().exp();
    for (int count = 16; count > 1; --count) {
      const Rows before = ward_groups(points, weights, count);
      float least = std::numeric_limits<float>::max();
      for (int one = 0; one < count; ++one) {
        for (int other = 0; other < one; ++other) {
          Rows joined = before;
          std::ranges::replace(joined, one, other);
          least = std::min(least, sum_of_squares(points, weights, joined));
        }
      }
      EXPECT_NEAR(sum_of_squares(points, weights, ward_groups(points, weights, count - 1)), least, 1e-3F);
    }
  }
}

TEST(Merging, EqualTokensMergeWithoutLossThoughNothingAttendsToThem) {
  const Matrix tokens{{3, 4}, {0, 2}, {3, 4}, {0, 2}, {3, 4}};
  PatchOwners patches(5);
  EXPECT_TRUE(patches.merge(tokens, tokens, Matrix::Zero(5, 5), 2).isApprox(tokens.topRows(2)));
  EXPECT_EQ(patches.owners(), (Rows{0, 1, 0, 1, 0}));
  EXPECT_TRUE(patches.sizes() == (RowVector{{3, 2}}));
}

TEST(Merging, DamagedWeightsStillGiveEveryGroup) {
  const Vector weights = Vector::Constant(9, std::numeric_limits<float>::quiet_NaN());
  const Rows groups = ward_groups(Matrix::Ones(9, 2), weights, 3);
  EXPECT_EQ(std::set(groups.begin(), groups.end()), (std::set{0, 1, 2}));
}

}  // namespace
}  // namespace fieldmark
