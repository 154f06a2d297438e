#include "fieldmark/encoder/embedder.hpp"

#include <atomic>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/encoder/catalogue.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

struct Counts {
  std::atomic<int> loads = 0;
  std::atomic<int> inputs = 0;
};

/// An image's vector is its first byte, and a phrase's is its length.
class CountingEncoder : public Encoder, public ImageTower, public TextTower {
 public:
  CountingEncoder(Counts* counts, EncoderIdentity identity)
      : counts_(counts), identity_(std::move(identity)) {}

  [[nodiscard]] EncoderIdentity identity() const override { return identity_; }
  [[nodiscard]] std::unique_ptr<ImageTower> load_image_tower() const override { return load(); }
  [[nodiscard]] std::unique_ptr<TextTower> load_text_tower() const override { return load(); }
  [[nodiscard]] int side() const override { return 8; }

  EncodedImages encode(std::span<const Image> images) override {
    EncodedImages encoded{measure(images, [](const Image& image) { return image.pixels[0]; })};
    for (const Image& image : images) encoded.regions.emplace_back(1, 2) << image.pixels[0], 100;
    return encoded;
  }

  Matrix encode(std::span<const std::string> phrases) override {
    return measure(phrases, [](const std::string& phrase) { return phrase.size(); });
  }

 private:
  [[nodiscard]] std::unique_ptr<CountingEncoder> load() const {
    ++counts_->loads;
    return std::make_unique<CountingEncoder>(counts_, identity_);
  }

  Matrix measure(auto inputs, auto value_of) {
    counts_->inputs += static_cast<int>(inputs.size());
    Matrix vectors(inputs.size(), 1);
    for (std::size_t row = 0; row < inputs.size(); ++row)
      vectors(row) = static_cast<float>(value_of(inputs[row]));
    return vectors;
  }

  Counts* counts_;
  EncoderIdentity identity_;
};

class Embedding : public testing::Test {
 protected:
  Embedder embedder(const EncoderIdentity& identity = {}, const Progress& progress = {}) {
    return {std::make_unique<CountingEncoder>(&counts, identity), std::make_shared<Cache>(folder / "cache"),
            progress};
  }

  void draw(const std::string& name, std::uint8_t grey) {
    write_file(folder / "data/class" / name, encode_jpeg({8, 8, std::vector<std::uint8_t>(192, grey)}, 100));
  }

  Dataset dataset() { return read_dataset(folder / "data"); }

  ScratchFolder folder;
  Counts counts;
};

TEST_F(Embedding, ARepeatLoadsNothingAndAChangedFileIsEncodedAgain) {
  draw("a.jpg", 10);
  draw("b.jpg", 20);
  draw("copy of a.jpg", 10);
  for (int run = 0; run < 2; ++run) {
    Dataset data = dataset();
    EXPECT_TRUE(embedder().embed_images(data) == (Matrix{{10}, {20}, {10}}));
    EXPECT_EQ(data.items[1].hash, sha256(read_file(data.items[1].file)));
    EXPECT_EQ(counts.loads, 1);
    EXPECT_EQ(counts.inputs, 2);
  }
  draw("b.jpg", 30);
  Dataset data = dataset();
  EXPECT_TRUE(embedder().embed_images(data) == (Matrix{{10}, {30}, {10}}));
  EXPECT_EQ(counts.inputs, 3);
}

TEST_F(Embedding, UnreadableFilesAreListedAndRowsStayAligned) {
  draw("a.jpg", 10);
  draw("gone.jpg", 20);
  draw("z.jpg", 30);
  write_file(folder / "data/class/text.jpg", "not a picture");
  write_file(folder / "data/class/text again.jpg", "not a picture");
  Dataset data = dataset();
  remove(folder / "data/class/gone.jpg");
  EXPECT_TRUE(embedder().embed_images(data) == (Matrix{{10}, {30}}));
  EXPECT_EQ(data.items[1].path, "class/z.jpg");
  ASSERT_EQ(data.skipped.size(), 3);
  EXPECT_EQ(data.skipped[0].reason, "No such file or directory");
  EXPECT_THAT(data.skipped[1].reason, testing::HasSubstr("image"));
  EXPECT_EQ(data.skipped[2].reason, data.skipped[1].reason);
}

TEST_F(Embedding, AStoppedJobResumes) {
  for (int index = 0; index < 200; ++index) draw(fmt::format("{}.jpg", index), index);
  Dataset data = dataset();
  const Progress stopping{.step = [](const Step& step) {
    if (step.unit == Step::Unit::images && step.done > 0) throw Error("stopped");
  }};
  EXPECT_THAT([&] { embedder({}, stopping).embed_images(data); }, fails_with("stopped"));
  EXPECT_GT(counts.inputs, 0);
  EXPECT_EQ(embedder().embed_images(data).rows(), 200);
  EXPECT_EQ(counts.inputs, 200);
}

TEST_F(Embedding, RegionsOfASampleComeFreeAndOthersAreEncodedOnce) {
  for (int index = 0; index < 200; ++index) draw(fmt::format("{}.jpg", index), index);
  Dataset data = dataset();
  embedder().embed_images(data);
  std::ranges::sort(data.items, {}, &Item::hash);
  embedder().embed_regions({data.items.begin(), data.items.begin() + 100});
  EXPECT_EQ(counts.loads, 1);
  for (int run = 0; run < 2; ++run) {
    const std::vector<Matrix> regions = embedder().embed_regions(data.items);
    EXPECT_EQ(counts.loads, 2);
    for (int row = 0; row < 200; ++row) {
      const Matrix expected{{std::stof(data.items[row].file.stem()), 100}};
      EXPECT_TRUE(regions[row].isApprox(expected.normalized(), 0.01F));
    }
  }
}

TEST_F(Embedding, ModelsAndPrecisionsDoNotShareVectors) {
  const std::vector<std::string> phrases{"one", "three"};
  EXPECT_TRUE(embedder({"name", "digest"}).embed_phrases(phrases) == (Matrix{{3}, {5}}));
  embedder({"other name", "digest"}).embed_phrases(phrases);
  EXPECT_EQ(counts.inputs, 2);
  embedder({"name", "other digest"}).embed_phrases(phrases);
  embedder({"name", "digest", Precision::exact}).embed_phrases(phrases);
  EXPECT_EQ(counts.inputs, 6);
}

TEST_F(Embedding, ADamagedCacheValueIsAMissAndADamagedFileIsNamed) {
  Cache(folder.path()).store({{"key", "a precious value"}});
  EXPECT_EQ(Cache(folder.path()).find("key"), "a precious value");
  std::string bytes = read_file(folder / "cache.sqlite");
  bytes[bytes.find("precious")] = 'P';
  write_file(folder / "cache.sqlite", bytes);
  EXPECT_EQ(Cache(folder.path()).find("key"), std::nullopt);
  write_file(folder / "cache.sqlite", std::string(5000, 'x'));
  EXPECT_THAT([&] { return Cache(folder.path()).find("key"); }, fails_with("Delete it"));
}

TEST_F(Embedding, AFolderIsKnownByItsContent) {
  Cache cache(folder / "cache");
  const auto digest = [&](const Path& model) {
    return open_encoder(model, Precision::fast, cache, {})->identity().digest;
  };
  const Path model = Path(FIELDMARK_SOURCE_DIR) / "tests/fixtures/tiny-siglip";
  copy(model, folder / "copy");
  EXPECT_EQ(digest(folder / "copy"), digest(model));
  write_file(folder / "copy/config.json", "{}");
  EXPECT_NE(digest(folder / "copy"), digest(model));
  remove(folder / "copy/spiece.model");
  EXPECT_THAT([&] { digest(folder / "copy"); }, fails_with("has no spiece.model"));
  const ScopedVariable offline("HF_HUB_OFFLINE", "1");
  EXPECT_THAT([&] { digest("someone/model"); }, fails_with("neither a folder nor a known model"));
}

}  // namespace
}  // namespace fieldmark
