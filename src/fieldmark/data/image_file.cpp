#include "fieldmark/data/image_file.hpp"

#include <vips/vector.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

#include "fieldmark/data/bmp.hpp"

namespace fieldmark {
namespace {

using vips::VImage;
using vips::VSource;
using Format = ImageFile::Format;

constexpr std::int64_t most_pixels = 250'000'000;
constexpr int most_jpeg_shrink = 8;
constexpr const char* extent_field = "fieldmark-extent";

// No other loader sees a file, even to test its type: libvips would also try PDF, SVG and ImageMagick.
// The failures are in our words because libvips keeps one message buffer for all threads.
constexpr Format jpeg{"jpegload_source", "the JPEG file is cut short or damaged"};
constexpr Format bmp{"gdk-pixbuf",
                     "the BMP file is cut short or damaged, or of a kind that gdk-pixbuf cannot decode"};
constexpr std::array formats{
    jpeg,
    Format{"pngload_source", "the PNG file is cut short or damaged"},
    Format{"webpload_source", "the WebP file is cut short or damaged"},
    Format{"gifload_source", "the GIF file is cut short or damaged"},
    Format{"tiffload_source",
           "the TIFF file is cut short or damaged, or of a kind that libvips cannot decode"},
    Format{"ppmload_source", "the PGM or PPM file is cut short or damaged"},
    Format{"heifload_source",
           "the HEIC or AVIF file is cut short or damaged, or of a kind that this system's libheif cannot "
           "decode"},
};

VSource source_of(std::string_view bytes) {
  return VSource(vips_source_new_from_memory(bytes.data(), bytes.size()));
}

/// libvips pads these with black where they are cut short, and reports nothing.
bool is_text_or_one_bit_netpbm(std::string_view bytes) {
  return bytes.size() > 2 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '4' &&
         g_ascii_isspace(bytes[2]);
}

Format format_of(std::string_view bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  if (is_text_or_one_bit_netpbm(bytes))
    throw Error("PBM files, and PGM or PPM files in text form, are not read; convert it to PNG");
  start_vips();
  const VSource source = source_of(bytes);
  for (const Format& format : formats) {
    if (vips_foreign_is_a_source(format.loader, source.get_source()) != 0) return format;
  }
  if (is_bmp(bytes)) return bmp;
  throw Error("it is not a JPEG, PNG, WebP, GIF, TIFF, HEIC, AVIF, BMP, PGM or PPM image");
}

void check_size(std::int64_t width, std::int64_t height) {
  if (width * height > most_pixels)
    throw Error("the image has {} x {} pixels, and the limit is {} million", width, height,
                most_pixels / 1'000'000);
}

}  // namespace

void start_vips() {
  static std::once_flag once;
  std::call_once(once, [] {
    // GObject warns of impossible sizes in a header, which also come back as a failure.
    for (const char* domain : {"VIPS", "GLib-GObject"})
      g_log_set_handler(
          domain, G_LOG_LEVEL_WARNING, [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
    if (VIPS_INIT("fieldmark") != 0) throw Error("cannot start libvips: {}", vips_error_buffer());
    vips_concurrency_set(1);
    vips_cache_set_max(0);
    // Its vector code is compiled per image by liborc, whose allocator can loop for ever when two threads use
    // it.
    vips_vector_set_enabled(FALSE);
  });
}

Extent extent_of(const VImage& image) {
  if (image.get_typeof(extent_field) == 0) return {1.0 * image.width(), 1.0 * image.height()};
  const std::vector<double> lengths = image.get_array_double(extent_field);
  return {lengths[0], lengths[1]};
}

ImageFile::ImageFile(std::string_view bytes) : bytes_(bytes), format_(format_of(bytes)) {}

VImage ImageFile::load(int shrink) const {
  VImage image;
  auto* options = VImage::option()
                      ->set("source", source_of(bytes_))
                      ->set("access", VIPS_ACCESS_SEQUENTIAL)
                      ->set("fail_on", VIPS_FAIL_ON_TRUNCATED)
                      ->set("out", &image);
  VImage::call(format_.loader, shrink > 1 ? options->set("shrink", shrink) : options);
  return image;
}

VImage ImageFile::open(int enough) const {
  if (std::string_view(format_.loader) == bmp.loader) {
    const BmpHeader header = read_bmp_header(bytes_);
    check_size(header.width, header.height);
    return load_bmp(bytes_);
  }
  VImage image = load(1);
  check_size(image.width(), image.height());
  if (enough == 0 || std::string_view(format_.loader) != jpeg.loader) return image;
  int shrink = 1;
  while (shrink < most_jpeg_shrink && std::min(image.width(), image.height()) / (2 * shrink) >= enough)
    shrink *= 2;
  if (shrink == 1) return image;
  VImage shrunk = load(shrink).copy();
  shrunk.set(extent_field, std::vector{1.0 * image.width() / shrink, 1.0 * image.height() / shrink});
  return shrunk;
}

}  // namespace fieldmark
