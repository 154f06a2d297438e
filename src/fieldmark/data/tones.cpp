#include "fieldmark/data/tones.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace fieldmark {
namespace {

using vips::VImage;

constexpr double white = 255;
constexpr int sample_side = 512;

/// The values that become black and white.
struct Range {
  double low = 0;
  double high = 0;

  [[nodiscard]] double width() const { return high - low; }
};

/// The range that the file's type of number stands for.
Range full_range(const VImage& image) {
  if (vips_band_format_isfloat(image.format()) != 0) return {0, 1};
  if (image.get_typeof("ppm-max-value") != 0 && image.get_double("ppm-max-value") > 1)
    return {0, image.get_double("ppm-max-value")};
  return {0, vips_image_get_format_max(image.format())};
}

/// The plain formula of Pillow and OpenCV. libvips would assume a printing press, and turn black to grey.
VImage light_through_inks(const VImage& image) {
  const double full = full_range(image).high;
  const VImage clear = 1 - image / full;
  VImage light = clear.extract_band(0, VImage::option()->set("n", 3)) * clear[3];
  if (image.bands() == 5) light = light.bandjoin(image[4] / full);
  return (light * white + 0.5)
      .cast(VIPS_FORMAT_UCHAR)
      .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
}

/// An RGB or grey profile is left unused, as in the loaders that encoders are trained with.
VImage as_rgb_or_grey(const VImage& image) {
  if (image.interpretation() == VIPS_INTERPRETATION_CMYK && image.get_typeof(VIPS_META_ICC_NAME) == 0)
    return light_through_inks(image);
  constexpr std::array others{VIPS_INTERPRETATION_CMYK, VIPS_INTERPRETATION_LAB, VIPS_INTERPRETATION_LABQ,
                              VIPS_INTERPRETATION_LABS, VIPS_INTERPRETATION_XYZ};
  return std::ranges::count(others, image.interpretation()) > 0 ? image.colourspace(VIPS_INTERPRETATION_sRGB)
                                                                : image;
}

VImage colour_bands(const VImage& image) {
  const int count = image.bands() < 3 ? 1 : 3;
  return count == image.bands() ? image : image.extract_band(0, VImage::option()->set("n", count));
}

/// The finite values on a grid over the image, in rising order.
std::vector<float> sorted_sample(const VImage& image) {
  const VImage grid =
      image.subsample(1 + (image.width() - 1) / sample_side, 1 + (image.height() - 1) / sample_side)
          .cast(VIPS_FORMAT_FLOAT)
          .copy_memory();
  const std::span values(static_cast<const float*>(grid.data()),
                         VIPS_IMAGE_N_PELS(grid.get_image()) * grid.bands());
  std::vector<float> sample;
  std::ranges::copy_if(values, std::back_inserter(sample), [](float value) { return std::isfinite(value); });
  std::ranges::sort(sample);
  return sample;
}

/// Leaves out a thousandth at each end, where a sensor's hot and dead pixels lie, unless that is all there
/// is.
Range used_range(const VImage& image) {
  const std::vector<float> sample = sorted_sample(image);
  if (sample.empty()) return {};
  const std::size_t tail = sample.size() / 1000;
  const Range most{sample[tail], sample[sample.size() - 1 - tail]};
  return most.width() > 0 ? most : Range{sample.front(), sample.back()};
}

/// Instruments store 10 to 14 bits in 16, a narrow band of temperatures, or floats in any unit. Over the full
/// range those would come out black, flat or clipped.
Range shown_range(const Range& used, const Range& full) {
  const bool dark = used.high < full.high / 4;
  const bool flat = used.width() < full.width() / 16;
  const bool clipped = used.low < full.low || used.high > full.high;
  return used.width() > 0 && (dark || flat || clipped) ? used : full;
}

VImage to_bytes(const VImage& image, const Range& range) {
  if (image.format() == VIPS_FORMAT_UCHAR && range.high == white) return image;
  const VImage scaled = (image - range.low) * (white / range.width()) + 0.5;
  // The comparison is false for NaN, whose cast is undefined.
  return (scaled > 0).ifthenelse(scaled, 0.0).cast(VIPS_FORMAT_UCHAR);
}

VImage on_white(const VImage& colour, const VImage& alpha) {
  return colour.bandjoin(alpha).flatten(VImage::option()->set("background", white)->set("max_alpha", white));
}

}  // namespace

VImage open_as_bytes(const ImageFile& file, int enough) {
  const VImage image = as_rgb_or_grey(file.open(enough));
  const Range full = full_range(image);
  // Decoding a deep image twice spares holding it in memory.
  const Range shown =
      image.format() == VIPS_FORMAT_UCHAR ? full : shown_range(used_range(colour_bands(file.open())), full);
  const VImage colour = to_bytes(colour_bands(image), shown);
  const bool has_alpha = image.bands() == colour.bands() + 1;
  return has_alpha ? on_white(colour, to_bytes(image[colour.bands()], full)) : colour;
}

}  // namespace fieldmark
