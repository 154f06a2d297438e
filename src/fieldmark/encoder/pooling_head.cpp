#include "fieldmark/encoder/pooling_head.hpp"

#include <openvino/op/matmul.hpp>
#include <openvino/op/softmax.hpp>

#include <cmath>

namespace fieldmark {
namespace {

const std::string head_name = "vision_model.head.";

/// What follows the attention, from the values that it mixed.
Node finish(const Node& values, const Transformer& parts) {
  const Node attended = parts.dense(values, head_name + "attention.out_proj", parts.config.width);
  return add(attended, parts.mlp(parts.layer_norm(attended, head_name + "layernorm"), head_name + "mlp"));
}

/// A row per cell, with equal weights on the patches in it.
Matrix cell_means(std::int64_t patches) {
  const std::int64_t grid = std::lround(std::sqrt(patches));
  const std::int64_t cells = std::min<std::int64_t>(grid, 7);
  Matrix means = Matrix::Zero(cells * cells, patches);
  for (std::int64_t patch = 0; patch < patches; ++patch) {
    means(patch / grid * cells / grid * cells + patch % grid * cells / grid, patch) = 1;
  }
  for (auto cell : means.rowwise()) cell /= cell.sum();
  return means;
}

}  // namespace

PoolingHead::PoolingHead(const Transformer& parts)
    : parts_(parts),
      width_(parts.config.width),
      projections_(parts.weights->read(head_name + "attention.in_proj_weight", {3 * width_, width_})),
      biases_(parts.weights->read(head_name + "attention.in_proj_bias", {3 * width_})) {}

/// The probe is a constant, so it is multiplied into the key weights once: a row per attention head.
Matrix PoolingHead::probe_keys() const {
  const std::int64_t size = width_ / parts_.config.heads;
  const Matrix probe = parts_.weights->read(head_name + "probe", {1, 1, width_});
  const Matrix query = row_products(probe, projections_.topRows(width_)) + biases_.leftCols(width_);
  Matrix keys(parts_.config.heads, width_);
  for (int head = 0; head < keys.rows(); ++head) {
    keys.row(head) =
        product(query.middleCols(head * size, size), projections_.middleRows(width_ + head * size, size));
  }
  return keys / std::sqrt(static_cast<float>(size));
}

/// Tokens are mixed before their values are projected, which is the same sum for a fraction of the work.
Node PoolingHead::whole_image(const Node& tokens) const {
  const std::int64_t heads = parts_.config.heads;
  const Node logits = make_node<ov::op::v0::MatMul>(tokens, constant(probe_keys()), false, true);
  const Node shares = make_node<ov::op::v8::Softmax>(transpose(logits, {0, 2, 1}), 2);
  const Node mixed = reshape(make_node<ov::op::v0::MatMul>(shares, tokens), {0, heads, 1, width_});
  const Node values = make_node<ov::op::v0::MatMul>(
      mixed, constant(projections_.bottomRows(width_), {1, heads, width_ / heads, width_}), false, true);
  return finish(add(reshape(values, {0, 1, width_}), constant(biases_.rightCols(width_))),
                parts_.unquantised());
}

Node PoolingHead::regions(const Node& tokens) const {
  const Node cells =
      make_node<ov::op::v0::MatMul>(constant(cell_means(tokens.get_partial_shape()[1].get_length())), tokens);
  return finish(linear(cells, projections_.bottomRows(width_), biases_.rightCols(width_), parts_.arithmetic),
                parts_);
}

}  // namespace fieldmark
