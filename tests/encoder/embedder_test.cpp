#include "fieldmark/encoder/embedder.hpp"

#include <atomic>
#include <fstream>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/encoder/catalogue.hpp"
#include "fieldmark/encoder/image_pass.hpp"
#include "support/local_workers.hpp"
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

  /// Its workers count in `remote_counts`, and have the model of this digest.
  Embedder remote_embedder(const std::string& digest = "", const Progress& progress = {}) {
    workers = std::make_shared<LocalWorkers>([this, digest](std::string_view sent) {
      const std::shared_ptr performer = start_image_performer(open_setup(sent).setup, [&](const auto&) {
        return std::make_shared<CountingEncoder>(&remote_counts, EncoderIdentity{.digest = digest});
      });
      return [performer](std::string_view task) { return performer->perform(task); };
    });
    return {std::make_unique<CountingEncoder>(&counts, EncoderIdentity{}),
            std::make_shared<Cache>(folder / "cache"),
            progress,
            {workers}};
  }

  void draw(const std::string& name, std::uint8_t grey) {
    // Not with `write_file`, which would wait for the disk hundreds of times.
    create_directories(folder / "data/class");
    std::ofstream(folder / "data/class" / name)
        << encode_jpeg({8, 8, std::vector<std::uint8_t>(192, grey)}, 100);
  }

  Dataset dataset() { return read_dataset(folder / "data"); }

  ScratchFolder folder;
  Counts counts;
  Counts remote_counts;
  std::shared_ptr<LocalWorkers> workers;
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

TEST_F(Embedding, WorkersFillTheSameCacheAndSkipTheSameFiles) {
  for (int index = 0; index < 200; ++index) draw(fmt::format("{:03}.jpg", index), index);
  draw("copy.jpg", 7);
  write_file(folder / "data/class/000 text.jpg", "not a picture");
  write_file(folder / "data/class/100 text.jpg", "not a picture");
  Dataset remote = dataset();
  const Matrix vectors = remote_embedder().embed_images(remote);
  for (int row = 0; row < 200; ++row) EXPECT_EQ(vectors(row), row);
  EXPECT_EQ(vectors(200), 7);
  EXPECT_EQ(remote_counts.inputs, 200);
  const std::vector<Matrix> regions = remote_embedder().embed_regions(remote.items);
  EXPECT_LT(remote_counts.inputs, 250);
  EXPECT_EQ(counts.loads, 0);

  Dataset local = dataset();
  EXPECT_TRUE(embedder().embed_images(local) == vectors);
  EXPECT_TRUE(embedder().embed_regions(local.items) == regions);
  EXPECT_EQ(counts.inputs, 0);
  EXPECT_TRUE(regions[200].isApprox(Matrix{{7, 100}}.normalized(), 0.01F));
  ASSERT_EQ(remote.skipped.size(), 2);
  EXPECT_EQ(remote.skipped[1].reason, local.skipped[1].reason);

  remote_embedder().embed_images(remote);
  EXPECT_EQ(workers->record().channels, 0);
}

TEST_F(Embedding, AFileThatChangesIsNotSentAndAnotherModelIsRefused) {
  draw("a.jpg", 10);
  draw("b.jpg", 20);
  Dataset data = dataset();
  EXPECT_THAT([&] { remote_embedder("other").embed_images(data); }, fails_with("is not the model"));
  const Progress changing{.step = [&](const Step& step) {
    if (step.unit == Step::Unit::images && step.done == 0) draw("a.jpg", 30);
  }};
  EXPECT_TRUE(remote_embedder("", changing).embed_images(data) == (Matrix{{20}}));
  EXPECT_EQ(data.skipped.at(0).reason, "the file changed while it was being read");
}

TEST_F(Embedding, ModelsAndPrecisionsDoNotShareVectors) {
  const std::vector<std::string> phrases{"one", "three"};
  EXPECT_TRUE(embedder({"name", "digest"}).embed_phrases(phrases) == (Matrix{{3}, {5}}));
  embedder({"other name", "digest"}).embed_phrases(phrases);
  EXPECT_EQ(counts.inputs, 2);
  embedder({"name", "other digest"}).embed_phrases(phrases);
  embedder({"name", "digest", Precision::exact}).embed_phrases(phrases);
  EXPECT_EQ(counts.inputs, 6);
  embedder({"name", "digest", Precision::faster}).embed_phrases(phrases);  // Its phrases are those of `fast`.
  EXPECT_EQ(counts.inputs, 6);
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
