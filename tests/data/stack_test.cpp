#include "data/listing.hpp"
#include "data/pictures.hpp"
#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/json.hpp"
#include "fieldmark/data/picture.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::string idx(const std::vector<int>& shape, const std::string& values, char type = 0x08) {
  std::string bytes{0, 0, type, static_cast<char>(shape.size())};
  for (const unsigned length : shape) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(length >> shift);
  }
  return bytes + values;
}

/// Two training images and one test image, each 2 high and 3 wide.
class Idx : public testing::Test {
 protected:
  Idx() {
    put("train-images.idx3-ubyte", idx({2, 2, 3}, "abcdefABCDEF"));
    put("train-labels.idx1-ubyte", idx({2}, "\x07\x00"s));
    put("t10k-images-idx3-ubyte", idx({1, 2, 3}, "\x00\x33\x66\x99\xCC\xFF"s));
    put("t10k-labels-idx2-int", idx({1, 2}, "\x00\x00\x01\x02\x00\x00\x00\x09"s, 0x0C));
  }

  void put(const Path& name, const std::string& bytes) const { write_file(scratch_ / name, bytes); }
  [[nodiscard]] const Path& folder() const { return scratch_.path(); }
  [[nodiscard]] auto reading() const {
    return [this] { return read_dataset(folder()); };
  }

 private:
  ScratchFolder scratch_;
};

TEST_F(Idx, GivesLabelsSplitsAndPixels) {
  put("train-images-idx3-ubyte.gz", "the unpacked twin is read, not this");
  const Dataset dataset = read_dataset(folder());
  EXPECT_THAT(listed(dataset),
              ElementsAre("train-images.idx3-ubyte#0|7|train", "train-images.idx3-ubyte#1|0|train",
                          "t10k-images-idx3-ubyte#0|258|test"));
  ASSERT_NE(common_stack(dataset.items), nullptr);
  EXPECT_THAT(stack_pixels(dataset.items).row(2).eval(), ElementsAre(0, 0.2F, 0.4F, 0.6F, 0.8F, 1));
  EXPECT_EQ(picture_bytes(dataset.items[1]), "P5\n3 2\n255\nABCDEF");
  EXPECT_EQ(picture_hash(dataset.items[1]), sha256("P5\n3 2\n255\nABCDEF"));
  const Framing framing{.width = 5, .height = 4};
  EXPECT_EQ(framed_picture(dataset.items[2], framing).image.pixels,
            decode_framed(picture_bytes(dataset.items[2]), framing).image.pixels);
  EXPECT_EQ(list_images({folder() / "train-images.idx3-ubyte"}).items.size(), 2);
}

TEST_F(Idx, ColourComesAsPlanes) {
  put("rgb/images.idx", idx({1, 1, 2, 3}, "\xFF\x00\x00\xFF\xFF\x00"s));
  EXPECT_THAT(stack_pixels(list_images({folder() / "rgb"}).items).row(0).eval(),
              ElementsAre(1, 1, 0, 1, 0, 0));
}

TEST_F(Idx, ATableMayPointIntoIt) {
  put("rows.csv",
      "path,label\ntrain-images.idx3-ubyte#1,x\ntrain-images.idx3-ubyte#2,x\nval-images.idx#0,x\n");
  const Dataset dataset = read_dataset(folder() / "rows.csv");
  EXPECT_THAT(picture_bytes(dataset.items.at(0)), testing::EndsWith("ABCDEF"));
  EXPECT_THAT(skipped(dataset), ElementsAre("train-images.idx3-ubyte#2: the file holds only images 0 to 1",
                                            "val-images.idx#0: No such file or directory"));
}

TEST_F(Idx, ClassFoldersBesideItWin) {
  put("cat/1.png", "");
  EXPECT_THAT(listed(read_dataset(folder())), ElementsAre("cat/1.png|cat|"));
}

TEST_F(Idx, SaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {idx({1, 2, 3}, "abcdef"), "has 2 labels, but"},
      {idx({2, 2, 3}, "abcdefABCDEFG"), "more than its 2 x 2 x 3 values"},
      {idx({2, 6}, "abcdefABCDEF"), "images are count x height x width"},
      {idx({2, 0, 3}, ""), "is empty"},
      {idx({-1, -1, -1}, ""), "the limits are"},
      {idx({2000, 1000, 1000}, "a"), "cut short"},
      {idx({2, 1, 1}, "abcdefgh", 0x0D), "not unsigned bytes"},
      {"<html>Not found</html>", "train-images.idx3-ubyte: it is not an IDX file"}};
  for (const auto& [bytes, message] : cases) {
    put("train-images.idx3-ubyte", bytes);
    EXPECT_THAT(reading(), fails_with(message));
  }
  const std::string whole = idx({2, 2, 3}, "abcdefABCDEF");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    put("train-images.idx3-ubyte", whole.substr(0, size));
    EXPECT_THAT(reading(), fails_with("cut short")) << size;
  }
  put("train-images.idx3-ubyte", whole);
  remove(folder() / "train-labels.idx1-ubyte");
  EXPECT_THAT(reading(), fails_with("no file of labels beside it"));
  put("letters-test-images-idx3-ubyte", whole);
  EXPECT_THAT(reading(), fails_with("more than one set"));
}

/// As in tests/fixtures/record_framing.py.
std::string patterned(int width, int height, int channels) {
  std::string file = fmt::format("P{}\n{} {}\n255\n", channels == 1 ? 5 : 6, width, height);
  for (int place = 0; place < width * height * channels; ++place)
    file += static_cast<char>(place * place % 251);
  return file;
}

TEST(Framed, HasTheBytesOfTorchvisionAndTransformers) {
  const Json cases = Json::parse(read_file(Path(FIELDMARK_SOURCE_DIR) / "tests/fixtures/framing.json"));
  ASSERT_FALSE(cases.empty());
  for (const Json& row : cases) {
    const Framing framing{row[3], row[4], row[5],
                          row[6] == "bicubic" ? Framing::Filter::bicubic : Framing::Filter::bilinear,
                          row[7] == "transformers" ? Framing::Rounding::down : Framing::Rounding::to_even};
    const auto pixels = decode_framed(patterned(row[0], row[1], row[2]), framing).image.pixels;
    EXPECT_EQ(sha256(std::string(pixels.begin(), pixels.end())), row[8].get<std::string>()) << row.dump();
  }
}

TEST(Framed, SaysWhereTheCropLiesAndPadsWithBlack) {
  const CropRegion region = decode_framed(patterned(40, 20, 3), {8, 8, 10}).region;
  EXPECT_THAT((std::array{region.left, region.top, region.width, region.height}),
              ElementsAre(0.3, 0.1, 0.4, 0.8));
  const FramedImage padded = decode_framed("P5\n1 1\n255\n\xFF", {3, 1, 1});
  EXPECT_THAT(padded.image.pixels, ElementsAre(0, 0, 0, 255, 255, 255, 0, 0, 0));
  EXPECT_EQ(padded.region.left, -1);
  EXPECT_THAT([] { decode_framed(patterned(2, 2, 1), {0, 8}); }, fails_with("sides run from 1"));
}

TEST(Framed, TurnsPhotosUprightUnlessToldNotTo) {
  vips::VImage stored = paint(12, 8, 3, waves).copy();
  stored.set("orientation", 6);
  const std::string file = file_of(stored, ".tif");
  const FramedImage as_stored = decode_framed(file, {.width = 12, .height = 8, .upright = false});
  EXPECT_EQ(difference(as_stored.image, waves), 0);
  EXPECT_EQ(as_stored.orientation, 6);
  const FramedImage upright = decode_framed(file, {.width = 8, .height = 12});
  EXPECT_EQ(
      difference(upright.image, [](int column, int row, int band) { return waves(row, 7 - column, band); }),
      0);
  EXPECT_EQ(upright.orientation, 1);
}

}  // namespace
}  // namespace fieldmark
