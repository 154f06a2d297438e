#pragma once

#include <vips/vips8>

#include <cstdint>
#include <string_view>

namespace fieldmark {

/// What a BMP file's header promises.
struct BmpHeader {
  std::int64_t width = 0;
  std::int64_t height = 0;
};

bool is_bmp(std::string_view bytes);

/// For bytes that `is_bmp` accepts.
BmpHeader read_bmp_header(std::string_view bytes);

/// Decodes with gdk-pixbuf, since libvips reads BMP only through ImageMagick. Fails with a vips::VError.
vips::VImage load_bmp(std::string_view bytes);

}  // namespace fieldmark
