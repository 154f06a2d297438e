#pragma once

#include <openvino/core/model.hpp>

#include <optional>

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// A dense layer that is the first to mix a model's inputs, where most of an MLP's work lies.
///
/// With multipliers g behind the layer, relevance is the sum over references r of (x - r) × gW. For any base
/// b that is (x - b) × (sum of g)W, less the sum of (r - b) × gW. The second term needs only the inputs where
/// r differs from b: with the median as the base, a fifth of a digit's pixels.
class DenseEntry {
 public:
  /// The layer, if the simplified model has one. Before it, each input is at most shifted and scaled, which
  /// leaves its relevance as it is.
  static std::optional<DenseEntry> find(const ov::Model& model);

  [[nodiscard]] Node input() const { return product_.get_node()->input_value(0); }
  [[nodiscard]] const Node& output() const { return product_; }

  /// Takes the base from the values of `input()` at some references.
  void choose_base(const MatrixView& references);

  /// Sums over no references, for this many inputs.
  [[nodiscard]] Matrix empty_sums(Eigen::Index rows) const;

  /// Adds one reference, with its multipliers at `output()` and its values at `input()`.
  void add(Matrix& sums, const Matrix& multipliers, const MatrixView& reference) const;

  /// The relevance, summed over the references, for inputs with these values at `input()`.
  [[nodiscard]] Matrix relevance(const Matrix& sums, const MatrixView& inputs) const;

 private:
  explicit DenseEntry(Node product);

  Node product_;
  Matrix weights_;  ///< A row per input.
  RowVector base_;
};

}  // namespace fieldmark
