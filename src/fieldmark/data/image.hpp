#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fieldmark {

/// 8-bit sRGB, row by row, three bytes a pixel.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

/// What a file says about how it was made. Absent values are 0 or "".
struct ImageFacts {
  int width = 0;  ///< Upright, in pixels.
  int height = 0;
  std::string camera;  ///< EXIF make and model.
  std::string date;    ///< EXIF day of capture, as YYYY-MM-DD.
};

// `bytes` is a whole image file; its format is told from its content. A file that cannot be read throws an
// Error that gives the cause alone ("the file is cut short"), for the caller to put beside the file's name.
// All of these may be called from several threads.

/// The upright image, stretched to `side` x `side` as Pillow's bicubic filter would. Transparency lies on
/// white.
Image decode_square(std::string_view bytes, int side);

/// The same pixels in their own proportions, `side` long at most, as a JPEG file with no metadata.
std::string make_thumbnail(std::string_view bytes, int side);

/// Reads the header only.
ImageFacts read_image_facts(std::string_view bytes);

/// A JPEG file; `quality` runs from 1 to 100.
std::string encode_jpeg(const Image& image, int quality);

}  // namespace fieldmark
