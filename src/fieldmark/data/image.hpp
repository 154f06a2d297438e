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

/// How a model wants its pictures.
struct Framing {
  enum class Filter : std::uint8_t { bilinear, bicubic };
  /// Where half an odd margin goes: to the even offset in torchvision, timm and open_clip, down in
  /// transformers.
  enum class Rounding : std::uint8_t { to_even, down };

  int width = 224;
  int height = 224;
  /// 0 stretches the whole image to `width` x `height`. Otherwise the short side is scaled to this and the
  /// centre is cut out, with black wherever the image does not reach.
  int short_side = 0;
  Filter filter = Filter::bicubic;
  Rounding rounding = Rounding::to_even;
  bool upright = true;  ///< False ignores EXIF rotation, as Pillow does unless it is asked.
};

/// A rectangle, in shares of the whole image's width and height.
struct CropRegion {
  double left = 0;
  double top = 0;
  double width = 1;
  double height = 1;
};

struct FramedImage {
  Image image;
  CropRegion region;    ///< What `image` shows; of the image as stored, where `Framing::upright` is false.
  int orientation = 1;  ///< The EXIF orientation, 1 to 8, that was left unapplied.
};

// `bytes` is a whole image file; its format is told from its content. A file that cannot be read throws an
// Error that gives the cause alone ("the file is cut short"), for the caller to put beside the file's name.
// All of these may be called from several threads.

/// The upright image, stretched to `side` x `side` as Pillow's bicubic filter would. Transparency lies on
/// white.
Image decode_square(std::string_view bytes, int side);

/// The image as Pillow's `resize` and a centre crop would give it. Transparency lies on white.
FramedImage decode_framed(std::string_view bytes, const Framing& framing);

/// The upright image in its own proportions, `side` long at most, as a JPEG file with no metadata.
std::string make_thumbnail(std::string_view bytes, int side);

/// Reads the header only.
ImageFacts read_image_facts(std::string_view bytes);

/// A JPEG file; `quality` runs from 1 to 100.
std::string encode_jpeg(const Image& image, int quality);

}  // namespace fieldmark
