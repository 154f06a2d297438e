#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Whether this CPU has AVX2 and FMA, which `Avx2Product` needs.
bool has_avx2();

/// Whether this CPU has the int8 dot product instructions that OpenVINO's quantised products need.
bool has_vnni();

/// inputs × weightsᵀ + bias in 8-bit arithmetic, for x86 CPUs without VNNI, where OpenVINO stays in float32.
///
/// AVX2 multiplies 32 pairs of bytes at once, but only into 16-bit sums, and widening each of those would
/// cost half the speed. So both sides are scaled, group by group, to a Euclidean length at which the
/// Cauchy-Schwarz inequality keeps a whole group's dot product within 16 bits, and sums are widened once per
/// group.
class Avx2Product {
 public:
  static constexpr int group_size = 64;   ///< Inputs that share a scale.
  static constexpr int panel_width = 32;  ///< Outputs that are summed together.

  /// One group of inputs of one panel of outputs, in the order of the vector lanes.
  struct alignas(32) Block {
    std::array<std::int8_t, std::size_t{group_size} * panel_width> weights;
    std::array<std::int16_t, panel_width> offsets;  ///< Undo the 128 that makes the inputs unsigned.
    std::array<float, panel_width> scales;
  };

  /// `weights` has a row per output; `bias` is one row.
  Avx2Product(const Matrix& weights, const Matrix& bias);

  /// Reads `rows` x `input_width()` values and writes `rows` x `output_width()`. Rows do not affect each
  /// other.
  void apply(const float* inputs, Eigen::Index rows, float* outputs) const;

  [[nodiscard]] Eigen::Index input_width() const { return input_width_; }
  [[nodiscard]] Eigen::Index output_width() const { return bias_.size(); }

  /// Whether the widths of `weights` are whole numbers of groups and panels.
  static bool fits(const Matrix& weights) {
    return weights.rows() % panel_width == 0 && weights.cols() % group_size == 0;
  }

 private:
  Eigen::Index input_width_;
  RowVector bias_;
  std::vector<Block> blocks_;  ///< Panel by panel.
};

}  // namespace fieldmark
