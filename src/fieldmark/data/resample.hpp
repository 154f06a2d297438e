#pragma once

#include <cstdint>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/data/image.hpp"

namespace fieldmark {

/// Pixels that are kept elsewhere: row by row, with a pixel's channels together.
struct PixelGrid {
  const std::uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  int channels = 3;  ///< 1 or 3.
};

/// A copy, with grey repeated in each channel.
Image rgb_image(const PixelGrid& grid);

/// Fills `planes` with the pixels from 0 to 1, as channels x height x width.
void write_planes(const PixelGrid& grid, Eigen::Ref<RowVector> planes);

/// Resizes and crops to the same bytes as Pillow. Only the part that the crop keeps is worked out.
FramedImage frame_pixels(const PixelGrid& grid, const Framing& framing);

}  // namespace fieldmark
