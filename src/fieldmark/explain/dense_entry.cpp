#include "fieldmark/explain/dense_entry.hpp"

#include <openvino/op/matmul.hpp>

#include <algorithm>
#include <set>

#include "fieldmark/explain/algebra.hpp"

namespace fieldmark {
namespace {

/// Rows of weights that are gathered at a time, so that they stay in the cache.
constexpr std::size_t strip_rows = 256;

bool keeps_positions(const ov::Node& node, const Node& tensor) {
  static const std::set<std::string_view> types{"Add",     "Convert", "Divide",   "Identity", "Multiply",
                                                "Reshape", "Squeeze", "Subtract", "Unsqueeze"};
  const auto is_plain = [&](const Node& input) { return input == tensor || made_by(input, "Constant"); };
  return types.contains(node.get_type_name()) && std::ranges::all_of(node.input_values(), is_plain) &&
         size_of(shape_of(tensor)) == static_cast<std::int64_t>(ov::shape_size(node.get_shape()));
}

}  // namespace

std::optional<DenseEntry> DenseEntry::find(const ov::Model& model) {
  Node tensor = model.get_parameters().front();
  while (tensor.get_target_inputs().size() == 1) {
    ov::Node* node = tensor.get_target_inputs().begin()->get_node();
    if (const auto* layer = ov::as_type<ov::op::v0::MatMul>(node)) {
      const Shape shape = shape_of(tensor);
      const bool is_dense = made_by(layer->input_value(1), "Constant") && !layer->get_transpose_a() &&
                            layer->get_input_shape(1).size() == 2 && size_of(shape) == shape.back();
      return is_dense ? std::optional(DenseEntry(node->output(0))) : std::nullopt;
    }
    if (!keeps_positions(*node, tensor)) break;
    tensor = node->output(0);
  }
  return std::nullopt;
}

DenseEntry::DenseEntry(Node product) : product_(std::move(product)) {
  const auto& layer = dynamic_cast<const ov::op::v0::MatMul&>(*product_.get_node());
  const Shape shape = shape_of(layer.input_value(1));
  weights_ = Eigen::Map<const Matrix>(constant_floats(layer.input_value(1)).data(), shape[0], shape[1]);
  if (layer.get_transpose_b()) weights_.transposeInPlace();
}

void DenseEntry::choose_base(const MatrixView& references) {
  base_.resize(references.cols());
  for (Eigen::Index column = 0; column < base_.size(); ++column) {
    Vector values = references.col(column);
    std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
    base_[column] = values[values.size() / 2];
  }
}

// The second term, with a row per input value and a column per input; under it the sum of g, flattened.
Matrix DenseEntry::empty_sums(Eigen::Index rows) const {
  return Matrix::Zero(weights_.rows() + weights_.cols(), rows);
}

void DenseEntry::add(Matrix& sums, const Matrix& multipliers, const MatrixView& reference) const {
  Eigen::Map<Matrix>(sums.row(weights_.rows()).data(), multipliers.rows(), multipliers.cols()) += multipliers;
  const RowVector offsets = reference - base_;
  Rows differing;
  for (int column = 0; column < offsets.size(); ++column) {
    if (offsets[column] != 0) differing.push_back(column);
  }
  for (std::size_t first = 0; first < differing.size(); first += strip_rows) {
    const auto strip = std::span(differing).subspan(first, std::min(strip_rows, differing.size() - first));
    const Matrix products = row_products(take_rows(weights_, strip), multipliers);
    for (int row = 0; row < products.rows(); ++row)
      sums.row(strip[row]) += offsets[strip[row]] * products.row(row);
  }
}

Matrix DenseEntry::relevance(const Matrix& sums, const MatrixView& inputs) const {
  const Eigen::Map<const Matrix> multipliers(sums.row(weights_.rows()).data(), sums.cols(), weights_.cols());
  return (inputs.rowwise() - base_).cwiseProduct(row_products(multipliers, weights_)) -
         sums.topRows(weights_.rows()).transpose();
}

}  // namespace fieldmark
