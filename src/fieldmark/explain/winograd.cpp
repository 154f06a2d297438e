#include "fieldmark/explain/winograd.hpp"

#include <algorithm>
#include <array>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/algebra.hpp"
#include "fieldmark/explain/panels.hpp"
#include "fieldmark/runtime/avx2_product.hpp"
#include "fieldmark/runtime/kernel.hpp"

// A tile of 6 x 6 inputs and the filter are each taken to 36 values, such that their 36 products give 4 x 4
// outputs. Over the channels, each of those products is a matrix product.
// NOLINTBEGIN(modernize-avoid-c-arrays): vector types lose their attributes in std::array.
namespace fieldmark {
namespace {

// The polynomials are evaluated at 0, ±near, ±far and infinity. These round less than the usual 1 and 2.
constexpr float near = 0.625F;
constexpr float far = 1.5F;
constexpr float near_squared = near * near;
constexpr float far_squared = far * far;

constexpr int points = 36;
constexpr int lanes = 8;
constexpr std::int64_t fewest_tiles =
    9;  // With fewer, fetching four times the weights costs more than is saved.
constexpr std::int64_t most_tiles = 54;  // Transformed at a time, to stay in the cache.

[[gnu::always_inline]] inline void transform_inputs(EightFloats* line, std::ptrdiff_t step) {
  const auto outer = [&](int first, EightFloats& result) {
    result = near_squared * far_squared * line[first * step] -
             (near_squared + far_squared) * line[(first + 2) * step] + line[(first + 4) * step];
  };
  const EightFloats near_even = line[4 * step] - far_squared * line[2 * step];
  const EightFloats near_odd = line[3 * step] - far_squared * line[step];
  const EightFloats far_even = line[4 * step] - near_squared * line[2 * step];
  const EightFloats far_odd = line[3 * step] - near_squared * line[step];
  outer(0, line[0]);
  outer(1, line[5 * step]);
  line[step] = near_even + near * near_odd;
  line[2 * step] = near_even - near * near_odd;
  line[3 * step] = far_even + far * far_odd;
  line[4 * step] = far_even - far * far_odd;
}

/// Leaves four outputs at the start of the line.
[[gnu::always_inline]] inline void transform_products(EightFloats* line, std::ptrdiff_t step) {
  const EightFloats near_even = line[step] + line[2 * step];
  const EightFloats near_odd = line[step] - line[2 * step];
  const EightFloats far_even = line[3 * step] + line[4 * step];
  const EightFloats far_odd = line[3 * step] - line[4 * step];
  line[0] += near_even + far_even;
  line[step] = near * near_odd + far * far_odd;
  line[2 * step] = near_squared * near_even + far_squared * far_even;
  line[3 * step] = near * near_squared * near_odd + far * far_squared * far_odd + line[5 * step];
}

/// From a filter's 9 taps to its 36 values.
Matrix filter_transform() {
  Eigen::Matrix<double, 6, 3> line = Eigen::Matrix<double, 6, 3>::Zero();
  const std::array<double, 5> places{0, near, -near, far, -far};
  for (int row = 0; row < 5; ++row) {
    line.row(row) << 1, places[row], places[row] * places[row];
    for (const double other : places) line.row(row) /= other == places[row] ? 1 : places[row] - other;
  }
  line(5, 2) = 1;
  Matrix both(points, 9);
  for (int index = 0; index < both.size(); ++index) {
    const int point = index / 9;
    const int tap = index % 9;
    both(point, tap) = static_cast<float>(line(point / 6, tap / 3) * line(point % 6, tap % 3));
  }
  return both;
}

std::vector<PanelMatrix> transformed_filters(const Matrix& filters) {
  const Eigen::Index inputs = filters.cols() / 9;
  const Matrix transform = filter_transform();
  std::vector<PanelMatrix> weights(points, PanelMatrix(inputs, filters.rows()));
  parallel_for(filters.rows() / PanelMatrix::panel_width, [&](int panel) {
    const Eigen::Index first = panel * PanelMatrix::panel_width;
    const Matrix taps = filters.middleRows<PanelMatrix::panel_width>(first).transpose();
    for (Eigen::Index input = 0; input < inputs; ++input) {
      for (int point = 0; point < points; ++point) {
        Eigen::Map<Eigen::Matrix<float, 1, PanelMatrix::panel_width>>(&weights[point].at(input, first)) =
            transform.block<1, 9>(point, 0).lazyProduct(
                taps.block<9, PanelMatrix::panel_width>(9 * input, 0));
      }
    }
  });
  return weights;
}

/// One tile of a batch of images with their channels last.
struct ImageTile {
  std::int64_t corner;  ///< Its first output pixel, counted through the batch.
  std::int64_t top;
  std::int64_t left;
  std::int64_t height;  ///< Of the image.
  std::int64_t width;

  [[nodiscard]] bool holds(int row, int column) const {
    return top + row >= 0 && top + row < height && left + column >= 0 && left + column < width;
  }
  [[nodiscard]] std::int64_t pixel(int row, int column) const { return corner + row * width + column; }
};

std::vector<ImageTile> tiles_of(const Shape& shape) {
  const std::int64_t height = shape[2];
  const std::int64_t width = shape[3];
  std::vector<ImageTile> tiles;
  for (std::int64_t image = 0; image < shape[0]; ++image) {
    for (std::int64_t top = 0; top < height; top += 4) {
      for (std::int64_t left = 0; left < width; left += 4)
        tiles.push_back({(image * height + top) * width + left, top, left, height, width});
    }
  }
  return tiles;
}

/// Writes the tile's channels at each point, `stride` values apart.
FIELDMARK_VECTORISED void read_tile(const ImageTile& tile, const float* images, std::int64_t channels,
                                    float* target, std::int64_t stride) {
  const float* sources[points];
  for (int point = 0; point < points; ++point) {
    const int row = point / 6 - 1;
    const int column = point % 6 - 1;
    sources[point] = tile.holds(row, column) ? images + tile.pixel(row, column) * channels : nullptr;
  }
  for (std::int64_t channel = 0; channel < channels; channel += lanes) {
    EightFloats values[points];
    for (int point = 0; point < points; ++point) {
      values[point] = sources[point] == nullptr
                          ? EightFloats{}
                          : *reinterpret_cast<const EightFloats*>(sources[point] + channel);
    }
    for (int row = 0; row < 6; ++row) transform_inputs(values + 6 * row, 1);
    for (int column = 0; column < 6; ++column) transform_inputs(values + column, 6);
    for (int point = 0; point < points; ++point)
      *reinterpret_cast<EightFloats*>(target + point * stride + channel) = values[point];
  }
}

FIELDMARK_VECTORISED void write_tile(const ImageTile& tile, const float* products, std::int64_t stride,
                                     std::int64_t channels, float* images) {
  const auto rows = static_cast<int>(std::min<std::int64_t>(4, tile.height - tile.top));
  const auto columns = static_cast<int>(std::min<std::int64_t>(4, tile.width - tile.left));
  for (std::int64_t channel = 0; channel < channels; channel += lanes) {
    EightFloats values[points];
    for (int point = 0; point < points; ++point)
      values[point] = *reinterpret_cast<const EightFloats*>(products + point * stride + channel);
    for (int column = 0; column < 6; ++column) transform_products(values + column, 6);
    for (int row = 0; row < rows; ++row) {
      transform_products(values + 6 * row, 1);
      for (int column = 0; column < columns; ++column)
        *reinterpret_cast<EightFloats*>(images + tile.pixel(row, column) * channels + channel) =
            values[6 * row + column];
    }
  }
}

struct Winograd {
  std::vector<ImageTile> tiles;
  std::vector<PanelMatrix> weights;  ///< For each point, a row per input channel.
  std::int64_t inputs;
  std::int64_t outputs;

  void run(const float* images, float* results) const {
    const std::int64_t count = std::ssize(tiles);
    const std::int64_t parts = (count + most_tiles - 1) / most_tiles;
    const std::int64_t height = (count + parts - 1) / parts;
    // A row per point. A point's products replace the inputs of the one before, which are still in the cache.
    // The extra values keep the rows off each other's cache sets.
    Matrix values(points + 1, height * std::max(inputs, outputs) + PanelMatrix::panel_width);
    for (std::int64_t first = 0; first < count; first += height) {
      const std::int64_t rows = std::min(height, count - first);
      for (std::int64_t tile = 0; tile < rows; ++tile)
        read_tile(tiles[first + tile], images, inputs, &values(1, tile * inputs), values.cols());
      for (int point = 0; point < points; ++point)
        weights[point].multiply(&values(point + 1, 0), rows, &values(point, 0));
      for (std::int64_t tile = 0; tile < rows; ++tile)
        write_tile(tiles[first + tile], &values(0, tile * outputs), values.cols(), outputs, results);
    }
  }
};

}  // namespace

std::optional<Node> winograd_convolution(const Node& images, const Matrix& filters) {
  const Shape shape = shape_of(images);
  std::vector<ImageTile> tiles = tiles_of(shape);
  const bool fills_vectors = shape[1] % lanes == 0 && filters.rows() % PanelMatrix::panel_width == 0;
  const bool fills_tiles = std::min(shape[2], shape[3]) > 2 && std::ssize(tiles) >= fewest_tiles;
  if (!has_avx2() || !fills_vectors || !fills_tiles) return std::nullopt;
  auto run = [winograd = Winograd{std::move(tiles), transformed_filters(filters), shape[1], filters.rows()}](
                 const ov::TensorVector& inputs, ov::Tensor& output) {
    winograd.run(inputs[0].data<const float>(), output.data<float>());
  };
  const Node results =
      kernel_node({transpose(images, {0, 2, 3, 1})},
                  kernel_with_shape({shape[0], shape[2], shape[3], filters.rows()}, std::move(run)));
  return transpose(results, {0, 3, 1, 2});
}

}  // namespace fieldmark
// NOLINTEND(modernize-avoid-c-arrays)
