#include "fieldmark/data/bmp.hpp"

#include <gdk-pixbuf/gdk-pixbuf.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace fieldmark {
namespace {

using vips::VImage;

// Offsets in the file. The OS/2 form of the header is 12 bytes long and has 16-bit sides.
constexpr std::size_t file_size_at = 2;
constexpr std::size_t pixels_start_at = 10;
constexpr std::size_t header_size_at = 14;
constexpr std::size_t sides_at = 18;
constexpr std::uint32_t os2_header_size = 12;
constexpr std::uint32_t largest_header_size = 124;

template <typename Number>
Number field(std::string_view bytes, std::size_t offset) {
  Number value = 0;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// A height is negative where the rows run from the top.
template <typename Number>
BmpHeader sides(std::string_view bytes) {
  return {field<Number>(bytes, sides_at),
          std::abs(std::int64_t{field<Number>(bytes, sides_at + sizeof(Number))})};
}

/// gdk-pixbuf pads each row to a multiple of four bytes, all but the last.
VImage copy_of(const GdkPixbuf* pixbuf) {
  const int bands = gdk_pixbuf_get_n_channels(pixbuf);
  const auto row_size = static_cast<std::size_t>(gdk_pixbuf_get_width(pixbuf)) * bands;
  const auto stride = static_cast<std::size_t>(gdk_pixbuf_get_rowstride(pixbuf));
  VImage image(vips_image_new_memory());
  vips_image_init_fields(image.get_image(), gdk_pixbuf_get_width(pixbuf), gdk_pixbuf_get_height(pixbuf),
                         bands, VIPS_FORMAT_UCHAR, VIPS_CODING_NONE, VIPS_INTERPRETATION_sRGB, 1, 1);
  if (vips_image_write_prepare(image.get_image()) != 0) throw vips::VError();
  for (int row = 0; row < image.height(); ++row)
    std::memcpy(image.get_image()->data + row * row_size, gdk_pixbuf_read_pixels(pixbuf) + row * stride,
                row_size);
  return image;
}

}  // namespace

bool is_bmp(std::string_view bytes) {
  return bytes.starts_with("BM") && bytes.size() >= sides_at + 8 &&
         field<std::uint32_t>(bytes, header_size_at) <= largest_header_size;
}

BmpHeader read_bmp_header(std::string_view bytes) {
  return field<std::uint32_t>(bytes, header_size_at) == os2_header_size ? sides<std::uint16_t>(bytes)
                                                                        : sides<std::int32_t>(bytes);
}

VImage load_bmp(std::string_view bytes) {
  // gdk-pixbuf does not report missing rows, and allocates all that is said to come before the pixels.
  for (const std::size_t offset : {file_size_at, pixels_start_at}) {
    if (field<std::uint32_t>(bytes, offset) > bytes.size()) throw vips::VError("cut short");
  }
  const std::unique_ptr<GdkPixbufLoader, decltype(&g_object_unref)> loader(
      gdk_pixbuf_loader_new_with_type("bmp", nullptr), g_object_unref);
  if (!loader) throw vips::VError("no loader");
  const bool written = gdk_pixbuf_loader_write(loader.get(), reinterpret_cast<const guchar*>(bytes.data()),
                                               bytes.size(), nullptr) != 0;
  const bool closed = gdk_pixbuf_loader_close(loader.get(), nullptr) != 0;
  const GdkPixbuf* pixbuf = gdk_pixbuf_loader_get_pixbuf(loader.get());
  if (!written || !closed || pixbuf == nullptr) throw vips::VError("damaged");
  return copy_of(pixbuf);
}

}  // namespace fieldmark
