#include "fieldmark/data/image.hpp"

#include <algorithm>
#include <future>
#include <optional>

#include "data/pictures.hpp"
#include "fieldmark/base/parallel.hpp"
#include "support/scratch.hpp"

// This header needs the others of libvips first.
#include <vips/vector.h>

namespace fieldmark {
namespace {

using testing::FieldsAre;
using vips::VImage;

/// Keys's cubic with a = -0.5, the filter that Pillow calls bicubic.
double cubic(double offset) {
  const double distance = std::abs(offset);
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  return distance < 2 ? ((-0.5 * distance + 2.5) * distance - 4) * distance + 2 : 0;
}

/// One of `side` values resampled from `length`, with the filter widened when it shrinks.
double resample(int place, int length, int side, const std::function<double(int)>& value) {
  const double scale = 1.0 * length / side;
  double sum = 0;
  double total = 0;
  for (int source = 0; source < length; ++source) {
    const double weight = cubic((source + 0.5 - (place + 0.5) * scale) / std::max(scale, 1.0));
    if (weight != 0) sum += weight * value(source);
    total += weight;
  }
  return sum / total;
}

TEST(Image, ResizesAsTheBicubicFormulaDoes) {
  constexpr int side = 28;
  for (const auto& size : {std::pair{90, 61}, {9, 13}, {70, 11}, {10, 64}, {28, 28}, {29, 27}, {1, 1}}) {
    const Image image = decode_square(file_of(paint(size.first, size.second, 3, waves), ".png"), side);
    const auto expected = [&](int column, int row, int band) {
      return resample(row, size.second, side, [&](int from_row) {
        return resample(column, size.first, side,
                        [&](int from_column) { return waves(from_column, from_row, band); });
      });
    };
    ASSERT_EQ(image.pixels.size(), 3 * side * side);
    EXPECT_LT(difference(image, expected), 0.6) << size.first << " x " << size.second;
  }
}

TEST(Image, ShrinkingAJpegAsItLoadsDoesNotMoveThePicture) {
  for (const int length : {320, 321, 323}) {
    const auto grey = [](int column, int row, int) { return waves(column / 3, row / 3, 0); };
    const VImage image = paint(length, length + 16, 1, grey);
    const Image whole = decode_square(file_of(image, ".png"), 56);
    EXPECT_LT(difference(decode_square(file_of(image, ".jpg[Q=98]"), 56), painter_of(whole)), 1.5) << length;
  }
}

TEST(Image, ShrinksALongStripByAnyFactor) {
  const auto halves = [](int length) {
    return [=](int column, int, int) { return 2 * column < length ? 40 : 200; };
  };
  EXPECT_LT(difference(decode_square(file_of(paint(40'001, 3, 1, halves(40'001)), ".png"), 16), halves(16)),
            3);
}

TEST(Image, TwoHugeOnesAreNotOpenAtOnceButTheirHeadersAre) {
  const std::string header = "P6\n16000 15000\n255\n";
  std::optional<ImageFile> first(header);
  EXPECT_EQ(first->open().width(), 16'000);
  auto second = std::async(std::launch::async, [&] { return ImageFile(header).open().width(); });
  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
  EXPECT_EQ(read_image_facts(header).width, 16'000);
  first.reset();
  EXPECT_EQ(second.get(), 16'000);
}

TEST(Image, ReadsEachFormatAndRefusesItCutShort) {
  for (const char* suffix : {".png", ".jpg[Q=98]", ".webp[lossless]", ".tif", ".gif"}) {
    // Some builds of libvips read GIF but cannot write it.
    if (suffix == std::string(".gif") && vips_foreign_find_save_buffer(suffix) == nullptr) continue;
    const std::string file = file_of(paint(96, 96, 3, waves), suffix);
    EXPECT_LT(difference(decode_square(file, 96), waves), 6) << suffix;
    EXPECT_THROW(decode_square(file.substr(0, file.size() * 3 / 4), 96), Error) << suffix;
  }
}

TEST(Image, ScalesPgmByItsOwnMaximum) {
  using namespace std::string_literals;
  const auto expected = [](int column, int row, int) { return 85 * (2 * row + column); };
  EXPECT_EQ(difference(decode_square("P5\n2 2\n15\n\x00\x05\x0A\x0F"s, 2), expected), 0);
  EXPECT_EQ(difference(decode_square("P5\n2 2\n4095\n\x00\x00\x05\x55\x0A\xAA\x0F\xFF"s, 2), expected), 0);
}

TEST(Image, ReadsBmpAndRefusesItCutShort) {
  using namespace std::string_literals;
  // An OS/2 header for 2 x 2 pixels of 24 bits, then padded rows from the bottom.
  const std::string file =
      "BM\x2A\0\0\0\0\0\0\0\x1A\0\0\0\x0C\0\0\0\2\0\2\0\1\0\x18\0"
      "\2\2\2\3\3\3\0\0\0\0\0\1\1\1\0\0"s;
  EXPECT_EQ(difference(decode_square(file, 2), [](int column, int row, int) { return 2 * row + column; }), 0);
  EXPECT_THAT([&] { decode_square(file.substr(0, 36), 2); }, fails_with("the BMP file is cut short"));
}

TEST(Image, GivesPlainReasonsAndPrintsNothing) {
  const std::string jpeg = file_of(paint(96, 96, 3, waves), ".jpg");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the file is empty"},
      {"x", "it is not a JPEG"},
      {"<html>404</html>", "it is not a JPEG"},
      {R"(<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>)", "it is not a JPEG"},
      {"%PDF-1.4\n", "it is not a JPEG"},
      {jpeg.substr(0, jpeg.size() - 200), "the JPEG file is cut short"},
      {"P5\n9 9\n255\nabc", "cut short"},
      {"P5\n0 0\n255\n", "damaged"},
      {"P2\n2 2 # 4\n255\n1 2 3", "cut short"},
      {"P1\n1 1\n0", "PBM files are not read"},
      {"P5\n20000 20000\n255\n", "20000 x 20000 pixels, and the limit is 250 million"}};
  testing::internal::CaptureStderr();
  for (const auto& bad : cases) EXPECT_THAT([&] { decode_square(bad.first, 8); }, fails_with(bad.second));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Image, TurnsUprightByExif) {
  // Orientation 6 means that the stored top row is the picture's right edge.
  VImage stored =
      paint(40, 40, 3, [](int column, int row, int band) { return waves(39 - row, column, band); });
  stored.set("orientation", 6);
  EXPECT_LT(difference(decode_square(file_of(stored, ".jpg[Q=98]"), 40), waves), 2);
}

TEST(Image, LaysTransparencyOnWhite) {
  const auto expected = [](int column, int, int) { return column < 4 ? 255 : 0; };
  for (const int bands : {2, 4}) {
    for (const auto format : {VIPS_FORMAT_UCHAR, VIPS_FORMAT_USHORT}) {
      const auto half_clear = [&](int column, int, int band) {
        return band == bands - 1 && column >= 4 ? 65535 : 0;
      };
      EXPECT_EQ(
          difference(decode_square(file_of(paint(8, 8, bands, half_clear, format), ".png"), 8), expected), 0);
    }
  }
}

TEST(Image, StretchesDeepImagesThatUseLittleOfTheirRange) {
  const auto ramp = [](int column, int, int) { return column * 255.0 / 63; };
  const std::vector<std::tuple<VipsBandFormat, double, double>> cases{{VIPS_FORMAT_USHORT, 0, 16},
                                                                      {VIPS_FORMAT_USHORT, 29000, 4},
                                                                      {VIPS_FORMAT_SHORT, -1000, 9},
                                                                      {VIPS_FORMAT_FLOAT, 0, 1e-6},
                                                                      {VIPS_FORMAT_FLOAT, -40, 3}};
  for (const auto& [format, offset, gain] : cases) {
    const VImage image = (paint(64, 64, 1, ramp, VIPS_FORMAT_FLOAT) * gain + offset).cast(format);
    EXPECT_LT(difference(decode_square(file_of(image, ".tif"), 64), ramp), 0.5) << offset << " + " << gain;
  }
}

TEST(Image, AHotPixelOrNanDoesNotSetTheRange) {
  const auto ramp = [](int column, int, int) { return column * 255.0 / 63; };
  for (const double stray : {65535.0, std::nan("")}) {
    const auto spoilt = [&](int column, int row, int) {
      return column == 9 && row == 9 ? stray : 16 * ramp(column, 0, 0);
    };
    EXPECT_LT(
        difference(decode_square(file_of(paint(64, 64, 1, spoilt, VIPS_FORMAT_FLOAT), ".tif"), 64), ramp),
        0.5);
  }
}

TEST(Image, KeepsTheTonesOfAnOrdinarySixteenBitPhoto) {
  const auto deep = [](int column, int row, int band) { return 257 * waves(column, row, band); };
  EXPECT_EQ(difference(decode_square(file_of(paint(40, 40, 3, deep, VIPS_FORMAT_USHORT), ".png"), 40), waves),
            0);
}

VImage tagged_photo(const char* make, const char* model, const char* taken) {
  VImage image = paint(200, 100, 3, waves);
  image.set("orientation", 6);
  image.set("exif-ifd0-Make", make);
  image.set("exif-ifd0-Model", model);
  image.set("exif-ifd2-DateTimeOriginal", taken);
  return image;
}

TEST(Image, FactsComeFromExif) {
  EXPECT_THAT(read_image_facts(file_of(tagged_photo("Acme", "Z1", "2021:03:09 10:00:00"), ".jpg")),
              FieldsAre(100, 200, "Acme Z1", "2021-03-09"));
  EXPECT_THAT(read_image_facts(file_of(tagged_photo("ACME CORP", "Acme Z1", "0000:00:00 00:00:00"), ".jpg")),
              FieldsAre(100, 200, "Acme Z1", ""));
  EXPECT_THAT(read_image_facts(file_of(paint(5, 3, 1, waves), ".png")), FieldsAre(5, 3, "", ""));
}

TEST(Image, ThumbnailsAreUprightBareAndNeverEnlarged) {
  const std::string photo = file_of(tagged_photo("Acme", "Z1", "2021:03:09 10:00:00"), ".jpg");
  EXPECT_THAT(read_image_facts(make_thumbnail(photo, 40)), FieldsAre(20, 40, "", ""));
  EXPECT_THAT(read_image_facts(make_thumbnail(photo, 999)), FieldsAre(100, 200, "", ""));
  EXPECT_LT(difference(decode_square(make_thumbnail(photo, 160), 32), painter_of(decode_square(photo, 32))),
            4);
}

TEST(Image, EncodesJpeg) {
  const Image image = decode_square(file_of(paint(48, 48, 3, waves), ".png"), 48);
  EXPECT_LT(difference(decode_square(encode_jpeg(image, 98), 48), waves), 2);
  EXPECT_LT(encode_jpeg(image, 20).size(), encode_jpeg(image, 98).size());
  EXPECT_THAT([] { encode_jpeg({4, 4, {1, 2, 3}}, 90); }, fails_with("not a 4 x 4 image"));
}

TEST(Image, GivesTheSamePixelsOnEveryThread) {
  const std::string file = file_of(paint(120, 90, 3, waves), ".jpg");
  std::vector<std::vector<std::uint8_t>> results(24);
  parallel_for(results.size(), [&](int index) { results[index] = decode_square(file, 32).pixels; });
  EXPECT_THAT(results, testing::Each(decode_square(file, 32).pixels));
}

// The hang that this prevents takes thousands of images on several threads to show, and then only now and
// again.
TEST(Decoding, CompilesNoCodeAtRunTime) {
  encode_jpeg({1, 1, {0, 0, 0}}, 80);
  EXPECT_FALSE(vips_vector_isenabled());
}

}  // namespace
}  // namespace fieldmark
