#include "fieldmark/explain/panels.hpp"

namespace fieldmark {
namespace {

/// With two vectors of sums a row, this leaves registers for the operands.
constexpr int most_tile_rows = 6;

/// Some rows times one panel.
struct TileProduct {
  const float* left;
  Eigen::Index depth;
  const float* panel;
  float* result;
  Eigen::Index result_stride;
  /// While a panel is in use, the next is fetched from memory: this far on at each step.
  const char* ahead;
  Eigen::Index ahead_step = 0;
};

template <int Height>
[[gnu::always_inline]] inline void multiply_tile(const TileProduct& tile, Eigen::Index height) {
  if constexpr (Height > 1) {
    if (height < Height) return multiply_tile<Height - 1>(tile, height);
  }
  EightFloats sums[2 * Height] = {};  // NOLINT(modernize-avoid-c-arrays): std::array drops the attributes.
  const auto* right = reinterpret_cast<const EightFloats*>(tile.panel);
  const char* ahead = tile.ahead;
  for (Eigen::Index step = 0; step < tile.depth; ++step, right += 2, ahead += tile.ahead_step) {
    __builtin_prefetch(ahead, 0, 2);
    // Named first, or GCC loads all the rows first and spills the sums.
    const EightFloats first = right[0];
    const EightFloats second = right[1];
#pragma GCC unroll 6
    for (int row = 0; row < Height; ++row) {
      sums[2 * row] += tile.left[row * tile.depth + step] * first;
      sums[2 * row + 1] += tile.left[row * tile.depth + step] * second;
    }
  }
#pragma GCC unroll 12
  for (int index = 0; index < 2 * Height; ++index)
    reinterpret_cast<EightFloats*>(tile.result + index / 2 * tile.result_stride)[index % 2] = sums[index];
}

FIELDMARK_VECTORISED void multiply_panel(TileProduct tile, Eigen::Index rows) {
  // Tiles of nearly equal height, since a low one cannot keep the multipliers busy.
  Eigen::Index tiles = (rows + most_tile_rows - 1) / most_tile_rows;
  tile.ahead_step = (PanelMatrix::panel_width * Eigen::Index{sizeof(float)} + tiles - 1) / tiles;
  for (; tiles > 0; --tiles) {
    const Eigen::Index height = rows / tiles;
    multiply_tile<most_tile_rows>(tile, height);
    rows -= height;
    tile.left += height * tile.depth;
    tile.result += height * tile.result_stride;
    tile.ahead += tile.ahead_step * tile.depth;
  }
}

}  // namespace

PanelMatrix::PanelMatrix(Eigen::Index rows, Eigen::Index columns)
    : rows_(rows), columns_(columns), lines_(rows * columns / panel_width) {}

void PanelMatrix::multiply(const float* left, Eigen::Index count, float* result) const {
  for (Eigen::Index column = 0; column < columns_ && count > 0; column += panel_width) {
    const Line* panel = &lines_[column / panel_width * rows_];
    multiply_panel({left, rows_, panel->values.data(), result + column, columns_,
                    reinterpret_cast<const char*>(panel + rows_)},
                   count);
  }
}

}  // namespace fieldmark
