#include "data/pictures.hpp"
#include "fieldmark/data/dataset.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

class Formats : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(folder())) GTEST_SKIP() << folder() << " is absent";
  }

  static Path folder() { return shared_data() / "formats"; }
  static Image decode(const Path& name) { return decode_square(read_file(folder() / name), 64); }
  static double gap(const Path& one, const Path& other) {
    return difference(decode(one), painter_of(decode(other)));
  }
};

TEST_F(Formats, EveryFileIsReadOrHasItsReason) {
  const Dataset dataset = list_images({folder()});
  EXPECT_EQ(dataset.items.size(), 223);
  for (const Item& item : dataset.items) {
    try {
      EXPECT_EQ(decode(item.file).pixels.size(), 3 * 64 * 64);
    } catch (const Error& failure) {
      // Which of these libheif can decode depends on its version and plug-ins.
      const bool is_heif = item.file.extension() == ".avif" || item.file.parent_path().filename() == "heic";
      EXPECT_TRUE(is_heif) << item.path << ": " << failure.what();
    }
  }
}

TEST_F(Formats, AllEightOrientationsComeOutTheSame) {
  for (int orientation = 2; orientation <= 8; ++orientation)
    EXPECT_LT(gap(fmt::format("exif_orientation/Landscape_{}.jpg", orientation),
                  "exif_orientation/Landscape_1.jpg"),
              2)
        << orientation;
}

TEST_F(Formats, OnePictureLooksTheSameInEachFormat) {
  for (const char* name : {"hopper.bmp", "hopper.jpg", "hopper.gif", "hopper.tif", "hopper.webp"})
    EXPECT_LT(gap(Path("pillow") / name, "pillow/hopper.png"), 4) << name;
  EXPECT_LT(gap("pillow/tiff_16bit_RGB.tiff", "pillow/tiff_16bit_RGB_target.png"), 1);
  EXPECT_LT(gap("pillow/pil_sample_cmyk.jpg", "pillow/tiff_strip_cmyk_jpeg.tif"), 2);
}

TEST_F(Formats, ScientificImagesAreNotBlack) {
  for (const char* name : {"12in16bit.tif", "16bit.cropped.tif", "16bit.MM.cropped.tif"})
    EXPECT_GT(difference(decode(Path("pillow") / name), [](int, int, int) { return 0; }), 20) << name;
}

}  // namespace
}  // namespace fieldmark
