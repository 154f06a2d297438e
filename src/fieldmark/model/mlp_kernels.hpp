#pragma once

#include <array>
#include <span>
#include <vector>

namespace fieldmark {

// The arithmetic of training. Most of a digit's pixels and half of all ReLUs are zero, so every product is a
// sum over the values that are not, times strips of 64 units, which stay in a CPU's vector registers.

inline constexpr int strip_width = 64;

struct alignas(64) UnitStrip {
  std::array<float, strip_width> values{};
};

/// A value that is not zero, and its place in its row.
struct SparseValue {
  int place;
  float value;
};
using SparseRow = std::span<const SparseValue>;

/// Room for rows that are filled again at each step.
class SparseBatch {
 public:
  /// One more than needed, since rows a power of two apart would crowd each other out of the cache.
  SparseBatch(std::size_t rows, std::size_t longest)
      : stride_(longest + 1), values_(rows * stride_), rows_(rows) {}

  [[nodiscard]] std::span<const SparseRow> rows() const { return rows_; }

  /// Sets a row to the ReLU of `width` sums, and then a 1 for the bias. Its strips lie `step` apart.
  void set_to_relu(std::size_t row, const UnitStrip* sums, std::size_t step, int width);

  /// Makes each column of `rows` a row.
  void set_to_columns_of(std::span<const SparseRow> rows);

 private:
  std::size_t stride_;
  std::vector<SparseValue> values_;
  std::vector<SparseRow> rows_;
};

/// sums = rows × weights, where `weights` has a strip for each place.
void sum_forward(std::span<const SparseRow> rows, const UnitStrip* weights, UnitStrip* sums);

/// Adds errors × weightsᵀ to `earlier`, at the places that `rows` hold, but for the last, which is the bias.
/// A row's strips in `earlier` lie `step` apart.
void add_backward(std::span<const SparseRow> rows, const UnitStrip* weights, const UnitStrip* errors,
                  UnitStrip* earlier, std::size_t step);

/// Adam's running means for one strip of weights.
struct AdamMoments {
  UnitStrip gradient;
  UnitStrip square;
};

/// The constants of one step, with the corrections for Adam's start at zero worked in.
struct AdamStep {
  /// `number` counts from 1.
  AdamStep(double learning_rate, double number, double weight_penalty);

  float rate;
  float epsilon;
  float penalty;  ///< This share of each weight is added to its gradient.
};

/// Takes one step down the gradient columns × errors, which is never stored.
void descend(std::span<const SparseRow> columns, const UnitStrip* errors, AdamStep step, UnitStrip* weights,
             AdamMoments* moments);

}  // namespace fieldmark
