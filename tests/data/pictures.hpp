#pragma once

#include <vips/vips8>

#include <cmath>
#include <cstdlib>
#include <functional>

#include "fieldmark/data/image.hpp"
#include "fieldmark/data/image_file.hpp"

namespace fieldmark {

/// The value of a band at a column and row.
using Painter = std::function<double(int, int, int)>;

inline vips::VImage paint(int width, int height, int bands, const Painter& painter,
                          VipsBandFormat format = VIPS_FORMAT_UCHAR) {
  start_vips();
  std::vector<float> values;
  values.reserve(static_cast<std::size_t>(width) * height * bands);
  for (int index = 0; index < width * height * bands; ++index)
    values.push_back(
        static_cast<float>(painter(index / bands % width, index / bands / width, index % bands)));
  const vips::VImage image(vips_image_new_from_memory_copy(values.data(), values.size() * sizeof(float),
                                                           width, height, bands, VIPS_FORMAT_FLOAT));
  const auto shallow = bands < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
  const auto deep = bands < 3 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16;
  return image.cast(format).copy(
      vips::VImage::option()->set("interpretation", format == VIPS_FORMAT_USHORT ? deep : shallow));
}

/// `suffix` is as libvips takes it: ".png", ".jpg[Q=95]".
inline std::string file_of(const vips::VImage& image, const std::string& suffix) {
  void* start = nullptr;
  std::size_t size = 0;
  image.write_to_buffer(suffix.c_str(), &start, &size);
  std::string bytes(static_cast<const char*>(start), size);
  g_free(start);
  return bytes;
}

/// Smooth, and different in every band and under every turn or mirroring.
inline double waves(int column, int row, int band) {
  return std::round(128 + 60 * std::sin(column / 7.0 + band) + 50 * std::cos(row / 5.0 + 2 * band + 1));
}

/// The mean absolute difference, in levels of 255.
inline double difference(const Image& image, const Painter& expected) {
  double sum = 0;
  for (int index = 0; index < std::ssize(image.pixels); ++index)
    sum +=
        std::abs(image.pixels[index] - expected(index / 3 % image.width, index / 3 / image.width, index % 3));
  return sum / static_cast<double>(image.pixels.size());
}

inline Painter painter_of(Image image) {
  return [image = std::move(image)](int column, int row, int band) {
    return image.pixels[(row * image.width + column) * 3 + band];
  };
}

}  // namespace fieldmark
