#include "fieldmark/data/image.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <memory>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/image_file.hpp"
#include "fieldmark/data/resample.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/data/tones.hpp"

namespace fieldmark {
namespace {

using vips::VImage;

constexpr int thumbnail_quality = 80;

// The most that the cubic filter shrinks by; plain means of blocks do the rest. libvips refuses more than
// 500, and the means are faster, which suits a thumbnail.
constexpr int steepest_for_models = 200;
constexpr int steepest_for_thumbnails = 4;

/// JPEG's own shrinking is a cruder filter than ours, so it stops a third above the size wanted.
int enough_for(int side) { return (4 * side + 2) / 3; }

/// libvips centres its output on its input, which shifts the picture unless the input is a whole number of
/// output pixels long. This is the first length from `length` on that comes nearest to that.
int padded_length(int length, double factor) {
  constexpr int most_padding = 12;
  constexpr double near_enough = 0.01;
  const auto overhang = [&](int padded) { return std::abs(std::remainder(padded, factor)); };
  int best = length;
  for (int padded = length + 1; padded <= length + most_padding; ++padded) {
    if (overhang(padded) < overhang(best) - near_enough) best = padded;
  }
  return best;
}

VImage reduce(VImage image, int width, int height, int steepest) {
  const auto cubic = [] { return VImage::option()->set("kernel", VIPS_KERNEL_CUBIC); };
  Extent extent = extent_of(image);
  const int block_width = 1 + image.width() / width / steepest;
  const int block_height = 1 + image.height() / height / steepest;
  if (block_width > 1 || block_height > 1) {
    image = image.shrink(block_width, block_height);
    extent = {1.0 * image.width(), 1.0 * image.height()};
  }
  const double across = std::max(1.0, extent.width / width);
  const double down = std::max(1.0, extent.height / height);
  const bool has_fraction = extent.width > image.width() || extent.height > image.height();
  if (has_fraction)
    image = image.embed(0, 0, padded_length(image.width(), across), padded_length(image.height(), down),
                        VImage::option()->set("extend", VIPS_EXTEND_COPY));
  if (down > 1) image = image.reducev(down, cubic());
  if (across > 1) image = image.reduceh(across, cubic());
  return has_fraction ? image.crop(0, 0, width, height) : image;
}

/// libvips's `resize` enlarges half an output pixel off centre; these offsets put the centres where Pillow
/// does.
VImage enlarge(const VImage& image, int width, int height) {
  if (width == image.width() && height == image.height()) return image;
  return image.affine({1.0 * width / image.width(), 0, 0, 1.0 * height / image.height()},
                      VImage::option()
                          ->set("interpolate", vips::VInterpolate::new_from_name("bicubic"))
                          ->set("oarea", std::vector{0, 0, width, height})
                          ->set("idx", 0.5)
                          ->set("idy", 0.5)
                          ->set("odx", -0.5)
                          ->set("ody", -0.5)
                          ->set("extend", VIPS_EXTEND_COPY));
}

/// For an image in memory, of one band or three.
PixelGrid grid_of(const VImage& image) {
  return {static_cast<const std::uint8_t*>(image.data()), image.width(), image.height(), image.bands()};
}

VImage turned_upright(const VImage& image) {
  return vips_image_get_orientation(image.get_image()) > 1 ? image.autorot().copy_memory() : image;
}

/// `width` and `height` are as stored. Turning comes last, on few pixels, as it reads them out of order.
Image render(const VImage& image, int width, int height, int steepest) {
  return rgb_image(
      grid_of(turned_upright(enlarge(reduce(image, width, height, steepest), width, height).copy_memory())));
}

Image render_within(const VImage& image, int side) {
  const double scale = std::min(1.0, 1.0 * side / std::max(image.width(), image.height()));
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  return render(image, scaled(image.width()), scaled(image.height()), steepest_for_thumbnails);
}

/// libvips gives a tag as "value (value, type, size)".
std::string exif_text(const VImage& image, const char* tag) {
  if (image.get_typeof(tag) == 0) return "";
  const std::string_view text = image.get_string(tag);
  return tidy_spaces(text.substr(0, text.find(" (")));
}

/// Many makers repeat their name in the model's.
std::string camera_of(const VImage& image) {
  const std::string make = exif_text(image, "exif-ifd0-Make");
  const std::string model = exif_text(image, "exif-ifd0-Model");
  return folded(model).starts_with(folded(make.substr(0, make.find(' ')))) ? model
                                                                           : tidy_spaces(make + " " + model);
}

/// A camera whose clock was never set writes zeros or blanks.
std::string date_of(const VImage& image) {
  const std::string taken = exif_text(image, "exif-ifd2-DateTimeOriginal");
  std::tm day{};
  if (strptime(taken.c_str(), "%Y:%m:%d", &day) == nullptr) return "";
  return fmt::format("{:04}-{:02}-{:02}", day.tm_year + 1900, day.tm_mon + 1, day.tm_mday);
}

ImageFacts facts_of(const VImage& image) {
  ImageFacts facts{image.width(), image.height(), camera_of(image), date_of(image)};
  if (vips_image_get_orientation_swap(image.get_image()) != 0) std::swap(facts.width, facts.height);
  return facts;
}

}  // namespace

Image decode_square(std::string_view bytes, int side) {
  const ImageFile file(bytes);
  return file.decode(
      [&] { return render(open_as_bytes(file, enough_for(side)), side, side, steepest_for_models); });
}

FramedImage decode_framed(std::string_view bytes, const Framing& framing) {
  const ImageFile file(bytes);
  return file.decode([&] {
    // At full size, since a model's own loader does not shrink a JPEG as it decodes.
    const VImage stored = open_as_bytes(file, 0).copy_memory();
    FramedImage framed = frame_pixels(grid_of(framing.upright ? turned_upright(stored) : stored), framing);
    if (!framing.upright) framed.orientation = vips_image_get_orientation(stored.get_image());
    return framed;
  });
}

std::string make_thumbnail(std::string_view bytes, int side) {
  const ImageFile file(bytes);
  return encode_jpeg(file.decode([&] { return render_within(open_as_bytes(file, side), side); }),
                     thumbnail_quality);
}

ImageFacts read_image_facts(std::string_view bytes) {
  const ImageFile file(bytes);
  return file.decode([&] { return facts_of(file.header()); });
}

std::string encode_jpeg(const Image& image, int quality) {
  start_vips();
  const VImage view(vips_image_new_from_memory(image.pixels.data(), image.pixels.size(), image.width,
                                               image.height, 3, VIPS_FORMAT_UCHAR));
  if (view.is_null())
    throw Error("{} bytes are not a {} x {} image", image.pixels.size(), image.width, image.height);
  const std::unique_ptr<VipsArea, decltype(&vips_area_unref)> jpeg(
      &view.jpegsave_buffer(
               VImage::option()->set("Q", quality)->set("strip", true)->set("optimize_coding", true))
           ->area,
      vips_area_unref);
  return {static_cast<const char*>(jpeg->data), jpeg->length};
}

}  // namespace fieldmark
