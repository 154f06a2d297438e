#include "fieldmark/data/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "fieldmark/base/error.hpp"

// To give Pillow's bytes, this filters across and then down, in fixed point, and rounds after each pass.

namespace fieldmark {
namespace {

constexpr int fraction_bits = 22;
constexpr int half = 1 << (fraction_bits - 1);
constexpr int longest_side = 16'384;

/// The source pixels that make one pixel of the result. There are none outside the image.
struct Taps {
  int first = 0;
  std::vector<int> weights;
};

/// One direction of a framing.
struct Axis {
  int source = 0;
  std::int64_t scaled = 0;  ///< The length after resizing.
  int kept = 0;
  std::int64_t offset = 0;  ///< Of the crop, in scaled pixels; negative where it is wider than the image.

  [[nodiscard]] double share(std::int64_t pixels) const {
    return static_cast<double>(pixels) / static_cast<double>(scaled);
  }
};

/// The cubic is Keys's, with a = -0.5.
double filter_at(double distance, Framing::Filter filter) {
  if (filter == Framing::Filter::bilinear) return std::max(0.0, 1 - distance);
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  return distance < 2 ? -0.5 * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

Taps taps_at(std::int64_t place, const Axis& axis, Framing::Filter filter) {
  if (place < 0 || place >= axis.scaled) return {};
  if (axis.scaled == axis.source) return {static_cast<int>(place), {2 * half}};
  const double step = axis.share(axis.source);
  const double stretch = std::max(step, 1.0);  // Shrinking widens the filter, against aliasing.
  const double reach = (filter == Framing::Filter::bilinear ? 1 : 2) * stretch;
  const double centre = (static_cast<double>(place) + 0.5) * step;
  const int first = std::max(0, static_cast<int>(std::lround(centre - reach)));
  const int end = std::min(axis.source, static_cast<int>(std::lround(centre + reach)));
  std::vector<double> exact(end - first);
  for (int tap = first; tap < end; ++tap)
    exact[tap - first] = filter_at(std::abs((tap - centre + 0.5) * (1 / stretch)), filter);
  const double total = std::accumulate(exact.begin(), exact.end(), 0.0);
  Taps taps{first, std::vector<int>(exact.size())};
  std::ranges::transform(exact, taps.weights.begin(), [&](double weight) {
    return static_cast<int>(std::lround(weight / total * (2 * half)));
  });
  return taps;
}

std::vector<Taps> taps_along(const Axis& axis, Framing::Filter filter) {
  std::vector<Taps> taps(axis.kept);
  for (int place = 0; place < axis.kept; ++place) taps[place] = taps_at(axis.offset + place, axis, filter);
  return taps;
}

Axis axis_of(int source, int other, int kept, const Framing& framing) {
  if (framing.short_side == 0) return {source, kept, kept};
  const std::int64_t scaled = std::int64_t{framing.short_side} * source / std::min(source, other);
  const std::int64_t margin = scaled - kept;
  const bool rounds_up = framing.rounding == Framing::Rounding::to_even && margin % 4 == 3;
  return {source, scaled, kept, margin / 2 + (rounds_up ? 1 : 0)};
}

std::uint8_t to_byte(int sum) { return static_cast<std::uint8_t>(std::clamp(sum >> fraction_bits, 0, 255)); }

template <int Channels>
void filter_across(const std::uint8_t* row, const std::vector<Taps>& columns, std::uint8_t* result) {
  for (const Taps& taps : columns) {
    std::array<int, Channels> sums{};
    const std::uint8_t* next = row + std::ptrdiff_t{taps.first} * Channels;
    for (const int weight : taps.weights) {
#pragma GCC unroll 3
      for (int& sum : sums) sum += weight * *next++;
    }
#pragma GCC unroll 3
    for (const int sum : sums) *result++ = to_byte(sum + half);
  }
}

std::vector<std::uint8_t> resampled(const PixelGrid& grid, const std::vector<Taps>& columns,
                                    const std::vector<Taps>& rows) {
  int top = grid.height;
  int bottom = 0;
  for (const Taps& taps : rows) {
    if (taps.weights.empty()) continue;
    top = std::min(top, taps.first);
    bottom = std::max(bottom, taps.first + static_cast<int>(taps.weights.size()));
  }
  const std::size_t stride = columns.size() * grid.channels;
  std::vector<std::uint8_t> narrowed(stride * (bottom - top));
  const auto across = grid.channels == 1 ? filter_across<1> : filter_across<3>;
  for (int row = top; row < bottom; ++row)
    across(grid.pixels + std::ptrdiff_t{row} * grid.width * grid.channels, columns,
           &narrowed[(row - top) * stride]);

  std::vector<std::uint8_t> result(stride * rows.size());
  std::vector<int> sums;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    sums.assign(stride, half);
    for (int source = rows[row].first - top; const int weight : rows[row].weights) {
      const std::uint8_t* values = &narrowed[source++ * stride];
      for (std::size_t index = 0; index < stride; ++index) sums[index] += weight * values[index];
    }
    std::ranges::transform(sums, &result[row * stride], to_byte);
  }
  return result;
}

void check(const Framing& framing) {
  if (std::min(framing.width, framing.height) < 1 || framing.short_side < 0 ||
      std::max({framing.width, framing.height, framing.short_side}) > longest_side)
    throw UsageError(
        "images cannot be brought to {} x {} pixels from a short side of {}; sides run from 1 to {}",
        framing.width, framing.height, framing.short_side, longest_side);
}

}  // namespace

Image rgb_image(const PixelGrid& grid) {
  const std::span values(grid.pixels, static_cast<std::size_t>(grid.width) * grid.height * grid.channels);
  if (grid.channels == 3) return {grid.width, grid.height, {values.begin(), values.end()}};
  Image image{grid.width, grid.height, std::vector<std::uint8_t>(3 * values.size())};
  for (std::size_t index = 0; index < values.size(); ++index)
    std::fill_n(&image.pixels[3 * index], 3, values[index]);
  return image;
}

void write_planes(const PixelGrid& grid, Eigen::Ref<RowVector> planes) {
  const int area = grid.width * grid.height;
  if (grid.channels == 1) {
    std::copy_n(grid.pixels, area, planes.data());
  } else {
    for (int index = 0; index < 3 * area; ++index) planes[index % 3 * area + index / 3] = grid.pixels[index];
  }
  planes /= 255;
}

FramedImage frame_pixels(const PixelGrid& grid, const Framing& framing) {
  check(framing);
  const Axis across = axis_of(grid.width, grid.height, framing.width, framing);
  const Axis down = axis_of(grid.height, grid.width, framing.height, framing);
  const CropRegion region{across.share(across.offset), down.share(down.offset), across.share(across.kept),
                          down.share(down.kept)};
  const auto is_whole = [](const Axis& axis) {
    return axis.scaled == axis.source && axis.kept == axis.source;
  };
  if (is_whole(across) && is_whole(down)) return {rgb_image(grid), region};
  const auto pixels = resampled(grid, taps_along(across, framing.filter), taps_along(down, framing.filter));
  return {rgb_image({pixels.data(), framing.width, framing.height, grid.channels}), region};
}

}  // namespace fieldmark
