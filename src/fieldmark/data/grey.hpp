#pragma once

#include <cstdint>

namespace fieldmark {

/// The level of three sRGB bytes, with the weights and rounding of Pillow's mode L.
inline std::uint8_t grey_level(const std::uint8_t* pixel) {
  return static_cast<std::uint8_t>((19'595 * pixel[0] + 38'470 * pixel[1] + 7'471 * pixel[2] + 32'768) >> 16);
}

}  // namespace fieldmark
