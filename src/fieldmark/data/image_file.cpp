#include "fieldmark/data/image_file.hpp"

#include <vips/vector.h>

#include <algorithm>
#include <array>
#include <condition_variable>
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
constexpr std::uint64_t most_decoded_bytes = 4'000'000'000;
constexpr int most_jpeg_shrink = 8;
constexpr const char* extent_field = "fieldmark-extent";

// No other loader sees a file, even to test its type: libvips would also try PDF, SVG and ImageMagick.
// The failures are in our words because libvips keeps one message buffer for all threads.
constexpr Format jpeg{"jpegload_source", "the JPEG file is cut short or damaged, or has more than 8 bits"};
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

/// `kinds` are the digits that may follow its "P".
bool is_netpbm(std::string_view bytes, std::string_view kinds) {
  return bytes.size() > 2 && bytes[0] == 'P' && kinds.find(bytes[1]) != std::string_view::npos &&
         g_ascii_isspace(bytes[2]);
}

/// libvips pads a PGM or PPM file in text form with black where it is cut short, and reports nothing.
void check_text_netpbm(std::string_view bytes, const VImage& image) {
  constexpr std::uint64_t numbers_in_header = 4;
  std::uint64_t numbers = 0;
  bool in_comment = false;
  bool in_number = false;
  for (const char letter : bytes) {
    in_comment = letter == '#' || (in_comment && letter != '\n');
    const bool is_digit = !in_comment && g_ascii_isdigit(letter);
    if (is_digit && !in_number) ++numbers;
    in_number = is_digit;
  }
  if (numbers < numbers_in_header + VIPS_IMAGE_N_PELS(image.get_image()) * image.bands())
    throw vips::VError("cut short");
}

Format format_of(std::string_view bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  if (is_netpbm(bytes, "14")) throw Error("PBM files are not read; convert it to PNG");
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

std::uint64_t decoded_size(const VImage& image) { return VIPS_IMAGE_SIZEOF_IMAGE(image.get_image()); }

int jpeg_shrink(const VImage& image, int enough) {
  int shrink = 1;
  while (shrink < most_jpeg_shrink && std::min(image.width(), image.height()) / (2 * shrink) >= enough)
    shrink *= 2;
  return shrink;
}

}  // namespace

/// A share of the memory for open images. That is the process's, as memory is: with a limit for each job or
/// thread, a folder of scans would exhaust a machine for having many cores.
class ImageFile::Room {
 public:
  explicit Room(std::uint64_t bytes) : bytes_(std::min(bytes, most_bytes)) {
    Pool& pool = shared_pool();
    const std::scoped_lock turn(pool.queue);  // Small images must not overtake a large one for ever.
    std::unique_lock lock(pool.mutex);
    pool.freed.wait(lock, [&] { return pool.taken + bytes_ <= most_bytes; });
    pool.taken += bytes_;
  }
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() {
    Pool& pool = shared_pool();
    const std::scoped_lock lock(pool.mutex);
    pool.taken -= bytes_;
    pool.freed.notify_one();
  }

 private:
  static constexpr std::uint64_t most_bytes = 1'000'000'000;

  struct Pool {
    std::mutex queue;
    std::mutex mutex;
    std::condition_variable freed;
    std::uint64_t taken = 0;
  };

  static Pool& shared_pool() {
    static Pool pool;
    return pool;
  }

  std::uint64_t bytes_;
};

void start_vips() {
  static std::once_flag once;
  std::call_once(once, [] {
    // GObject warns of impossible sizes in a header, which also come back as a failure.
    for (const char* domain : {"VIPS", "GLib-GObject"})
      g_log_set_handler(
          domain, static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL),
          [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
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

VImage ImageFile::header() const {
  if (is(bmp)) {
    const BmpHeader sides = read_bmp_header(bytes_);
    check_size(sides.width, sides.height);
    if (sides.width < 1 || sides.height < 1) throw vips::VError("damaged");
    return VImage::black(static_cast<int>(sides.width), static_cast<int>(sides.height),
                         VImage::option()->set("bands", 4));
  }
  VImage image = load(1);
  check_size(image.width(), image.height());
  if (decoded_size(image) > most_decoded_bytes)
    throw Error("the image has {} x {} pixels in {} bands, and the limit is {} GB", image.width(),
                image.height(), image.bands(), most_decoded_bytes / 1'000'000'000);
  return image;
}

VImage ImageFile::open(int enough) const {
  VImage image = header();
  const int shrink = enough > 0 && is(jpeg) ? jpeg_shrink(image, enough) : 1;
  // A progressive JPEG is held whole, in two bytes a value, however much it is shrunk.
  const bool is_progressive = is(jpeg) && image.get_int("jpeg-multiscan") != 0;
  if (!room_)
    room_ = std::make_shared<Room>(is_progressive ? 2 * decoded_size(image)
                                                  : decoded_size(image) / shrink / shrink);
  if (is(bmp)) return load_bmp(bytes_);
  if (is_netpbm(bytes_, "23")) check_text_netpbm(bytes_, image);
  if (shrink == 1) return image;
  VImage shrunk = load(shrink).copy();
  shrunk.set(extent_field, std::vector{1.0 * image.width() / shrink, 1.0 * image.height() / shrink});
  return shrunk;
}

}  // namespace fieldmark
