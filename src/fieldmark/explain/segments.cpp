#include "fieldmark/explain/segments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "fieldmark/base/error.hpp"

// SLIC (Achanta et al., 2012): k-means in colour and place, each centre seeking only near itself.

namespace fieldmark {
namespace {

constexpr int rounds = 8;

// A difference in colour of this many of the picture's standard deviations counts as one step of the grid.
constexpr float compactness = 0.6F;

int value_at(const PictureShape& shape, int pixel, int channel) {
  return shape.channels_last ? pixel * shape.channels + channel
                             : channel * shape.width * shape.height + pixel;
}

/// The pixels beside one, or itself where the picture ends.
std::array<int, 4> beside(int pixel, const PictureShape& shape) {
  const int column = pixel % shape.width;
  const int row = pixel / shape.width;
  return {column > 0 ? pixel - 1 : pixel, row > 0 ? pixel - shape.width : pixel,
          column + 1 < shape.width ? pixel + 1 : pixel, row + 1 < shape.height ? pixel + shape.width : pixel};
}

/// Blends each pixel with its four neighbours, so that grain does not shred the patches.
Matrix smoothed(const Matrix& colours, const PictureShape& shape) {
  Matrix smooth = colours / 2;
  for (int pixel = 0; pixel < colours.rows(); ++pixel) {
    for (const int next : beside(pixel, shape)) smooth.row(pixel) += colours.row(next) / 8;
  }
  return smooth;
}

/// A row per pixel: its column and row, then its colour, in units that make plain distance SLIC's.
Matrix points_of(const RowVector& input, const PictureShape& shape, float step) {
  const int area = shape.width * shape.height;
  Matrix colours(area, shape.channels);
  for (int pixel = 0; pixel < area; ++pixel) {
    for (int channel = 0; channel < shape.channels; ++channel)
      colours(pixel, channel) = input[value_at(shape, pixel, channel)];
  }
  colours.rowwise() -= colours.cast<double>().colwise().mean().cast<float>().eval();
  const float spread = colours.stableNorm() / std::sqrt(static_cast<float>(area));
  Matrix points(area, 2 + shape.channels);
  for (int pixel = 0; pixel < area; ++pixel) {
    const int row = pixel / shape.width;
    points.row(pixel).head<2>() << static_cast<float>(pixel % shape.width), static_cast<float>(row);
  }
  points.rightCols(shape.channels) =
      smoothed(colours, shape) * (spread > 0 ? step / compactness / spread : 0);
  return points;
}

/// Centres with no pixels left are dropped, so the numbers change.
Matrix centres_of(const Matrix& points, std::vector<int>& owners) {
  Matrix sums = Matrix::Zero(std::ranges::max(owners) + 1, points.cols());
  std::vector<int> sizes(sums.rows());
  for (int pixel = 0; pixel < points.rows(); ++pixel) {
    sums.row(owners[pixel]) += points.row(pixel);
    ++sizes[owners[pixel]];
  }
  std::vector<int> numbers(sizes.size());
  int kept = 0;
  for (int centre = 0; centre < std::ssize(sizes); ++centre) {
    if (sizes[centre] > 0) sums.row(numbers[centre] = kept++) = sums.row(centre) / sizes[centre];
  }
  for (int& owner : owners) owner = numbers[owner];
  return sums.topRows(kept);
}

void claim_pixels(const Matrix& points, const Matrix& centres, const PictureShape& shape, int reach,
                  std::vector<int>& owners) {
  std::vector<float> nearest(owners.size(), std::numeric_limits<float>::infinity());
  for (int centre = 0; centre < centres.rows(); ++centre) {
    const auto across = static_cast<int>(std::lround(centres(centre, 0)));
    const auto down = static_cast<int>(std::lround(centres(centre, 1)));
    for (int row = std::max(0, down - reach); row <= std::min(shape.height - 1, down + reach); ++row) {
      for (int column = std::max(0, across - reach); column <= std::min(shape.width - 1, across + reach);
           ++column) {
        const int pixel = row * shape.width + column;
        const float distance = (points.row(pixel) - centres.row(centre)).squaredNorm();
        if (distance >= nearest[pixel]) continue;
        nearest[pixel] = distance;
        owners[pixel] = centre;
      }
    }
  }
}

/// The connected pieces of each owner's pixels.
std::vector<Rows> pieces_of(const std::vector<int>& owners, const PictureShape& shape) {
  std::vector<Rows> pieces;
  std::vector<bool> seen(owners.size());
  for (int start = 0; start < std::ssize(owners); ++start) {
    if (seen[start]) continue;
    seen[start] = true;
    Rows& piece = pieces.emplace_back(1, start);
    for (std::size_t index = 0; index < piece.size(); ++index) {
      for (const int next : beside(piece[index], shape)) {
        if (seen[next] || owners[next] != owners[start]) continue;
        seen[next] = true;
        piece.push_back(next);
      }
    }
  }
  return pieces;
}

/// Gives a crumb to the neighbouring segment that it differs from least along their border, if it has any.
bool absorb(const Rows& crumb, const Matrix& points, const PictureShape& shape, std::vector<int>& segments) {
  int chosen = -1;
  float least = 0;
  for (const int pixel : crumb) {
    for (const int next : beside(pixel, shape)) {
      const float difference = (points.row(pixel) - points.row(next)).squaredNorm();
      if (segments[next] < 0 || (chosen >= 0 && difference >= least)) continue;
      chosen = segments[next];
      least = difference;
    }
  }
  for (const int pixel : crumb) segments[pixel] = chosen;
  return chosen >= 0;
}

/// Pieces of `smallest` pixels or more are the segments, and take in the rest.
Segmentation join_crumbs(std::vector<Rows> pieces, const Matrix& points, const PictureShape& shape,
                         std::size_t smallest) {
  smallest = std::min(smallest, std::ranges::max_element(pieces, {}, &Rows::size)->size());
  Segmentation pixels{std::vector<int>(points.rows(), -1)};
  for (const Rows& piece : pieces) {
    if (piece.size() < smallest) continue;
    for (const int pixel : piece) pixels.segments[pixel] = pixels.count;
    ++pixels.count;
  }
  std::erase_if(pieces, [&](const Rows& piece) { return piece.size() >= smallest; });
  while (!pieces.empty())
    std::erase_if(pieces, [&](const Rows& crumb) { return absorb(crumb, points, shape, pixels.segments); });
  return pixels;
}

/// Each pixel's cell in a grid of `columns` x `rows`.
Segmentation grid_cells(const PictureShape& shape, int columns, int rows) {
  Segmentation cells{std::vector<int>(std::size_t{1} * shape.width * shape.height), columns * rows};
  for (std::int64_t pixel = 0; pixel < std::ssize(cells.segments); ++pixel)
    cells.segments[pixel] = static_cast<int>(pixel / shape.width * rows / shape.height * columns +
                                             pixel % shape.width * columns / shape.width);
  return cells;
}

Segmentation segment_pixels(const RowVector& input, const PictureShape& shape, int wanted) {
  const auto cells_in = [](double count, int length) {
    return std::clamp(static_cast<int>(std::lround(count)), 1, length);
  };
  const int rows =
      cells_in(std::sqrt(1.0 * wanted * shape.height / shape.width), std::min(wanted, shape.height));
  const int columns = cells_in(1.0 * wanted / rows, shape.width);
  Segmentation grid = grid_cells(shape, columns, rows);
  const std::size_t cell_area = grid.segments.size() / grid.count;
  if (cell_area < 4) return grid;
  const Matrix points = points_of(input, shape, std::sqrt(static_cast<float>(cell_area)));
  const int reach = std::max(shape.width / columns, shape.height / rows) + 1;
  for (int round = 0; round < rounds; ++round)
    claim_pixels(points, centres_of(points, grid.segments), shape, reach, grid.segments);
  Segmentation patches = join_crumbs(pieces_of(grid.segments, shape), points, shape, cell_area / 4);
  // Fine texture or noise leaves only crumbs, and no borders that are worth following.
  return 2 * patches.count < grid.count ? grid_cells(shape, columns, rows) : patches;
}

}  // namespace

Segmentation segment_picture(const RowVector& input, const PictureShape& shape, int wanted) {
  if (input.size() == 0 || input.size() != Eigen::Index{shape.channels} * shape.height * shape.width)
    throw Error("{} values are not {} x {} pixels in {} channels", input.size(), shape.width, shape.height,
                shape.channels);
  if (!input.allFinite())
    throw Error("a picture with values that are not finite cannot be cut into segments");
  if (wanted < 1) throw UsageError("a picture cannot be cut into {} segments", wanted);
  const Segmentation pixels = segment_pixels(input, shape, wanted);
  Segmentation values{std::vector<int>(input.size()), pixels.count};
  for (int pixel = 0; pixel < std::ssize(pixels.segments); ++pixel) {
    for (int channel = 0; channel < shape.channels; ++channel)
      values.segments[value_at(shape, pixel, channel)] = pixels.segments[pixel];
  }
  return values;
}

Segmentation segment_columns(int count) { return {all_rows(count), count}; }

}  // namespace fieldmark
