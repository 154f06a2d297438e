#pragma once

#include <array>
#include <vector>

#include "fieldmark/base/matrix.hpp"

// A function so marked is compiled twice, and the loader picks the faster that the CPU can run.
#ifdef __x86_64__
#define FIELDMARK_VECTORISED [[gnu::target_clones("fma", "default")]]
#else
#define FIELDMARK_VECTORISED
#endif

namespace fieldmark {

/// Eight floats at any address, which the compiler keeps in vector registers.
using EightFloats [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;

/// The right side of a matrix product, stored in the order in which it is read. Libraries repack both sides
/// on every call, which costs as much as the product itself when the left side has few rows.
class PanelMatrix {
 public:
  static constexpr Eigen::Index panel_width = 16;

  /// Of zeros. The columns must make whole panels.
  PanelMatrix(Eigen::Index rows, Eigen::Index columns);

  /// The columns of one panel lie side by side.
  float& at(Eigen::Index row, Eigen::Index column) {
    return lines_[column / panel_width * rows_ + row].values[column % panel_width];
  }

  /// Writes `count` rows of `left` × this matrix to `result`. Rows do not affect each other.
  void multiply(const float* left, Eigen::Index count, float* result) const;

 private:
  struct alignas(64) Line {
    std::array<float, panel_width> values;
  };

  Eigen::Index rows_;
  Eigen::Index columns_;
  std::vector<Line> lines_;  ///< Panel by panel.
};

}  // namespace fieldmark
