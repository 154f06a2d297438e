#include "fieldmark/runtime/graph.hpp"

#include <openvino/op/add.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/subtract.hpp>
#include <openvino/op/transpose.hpp>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/runtime/avx2_product.hpp"
#include "fieldmark/runtime/kernel.hpp"

namespace fieldmark {
namespace {

using Bytes = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Node avx2_linear(const Node& input, const Matrix& weights, const Matrix& bias) {
  const auto product = std::make_shared<const Avx2Product>(weights, bias);
  const auto shape = [product](ov::PartialShape extents) {
    *extents.rbegin() = product->output_width();
    return extents;
  };
  const auto run = [product](const ov::TensorVector& inputs, ov::Tensor& output) {
    product->apply(inputs[0].data<const float>(),
                   static_cast<Eigen::Index>(inputs[0].get_size()) / product->input_width(),
                   output.data<float>());
  };
  return kernel_node({input}, {shape, run});
}

Node byte_constant(const Bytes& values) {
  const ov::Shape shape{static_cast<std::size_t>(values.rows()), static_cast<std::size_t>(values.cols())};
  return make_node<ov::op::v0::Convert>(
      make_node<ov::op::v0::Constant>(ov::element::u8, shape, values.data()), ov::element::f32);
}

/// (bytes - zero point) × scale per row: the pattern that OpenVINO turns into an int8 product. The zero point
/// must be stored as bytes too, or it silently stays in floating point.
Node quantised_constant(const Matrix& weights) {
  Bytes bytes(weights.rows(), weights.cols());
  Bytes zero_points(weights.rows(), 1);
  Matrix scales(weights.rows(), 1);
  parallel_for(weights.rows(), [&](int row) {
    const float lowest = std::min(weights.row(row).minCoeff(), 0.0F);
    const float scale = std::max((std::max(weights.row(row).maxCoeff(), 0.0F) - lowest) / 255, 1e-20F);
    const float zero_point = std::round(-lowest / scale);
    bytes.row(row) = (weights.row(row).array() * (1 / scale) + (zero_point + 0.5F))
                         .max(0.0F)
                         .min(255.0F)
                         .cast<std::uint8_t>();
    zero_points(row) = static_cast<std::uint8_t>(zero_point);
    scales(row) = scale;
  });
  return make_node<ov::op::v1::Multiply>(
      make_node<ov::op::v1::Subtract>(byte_constant(bytes), byte_constant(zero_points)), constant(scales));
}

}  // namespace

Arithmetic fastest_arithmetic() {
  return has_avx2() && !has_vnni() ? Arithmetic::int8_avx2 : Arithmetic::int8;
}

Node constant(const Matrix& values, const Shape& shape) {
  return make_node<ov::op::v0::Constant>(ov::element::f32, ov::Shape(shape.begin(), shape.end()),
                                         values.data());
}

Node constant(const Matrix& values) { return constant(values, {values.rows(), values.cols()}); }

Node integers(const Shape& values) {
  return make_node<ov::op::v0::Constant>(ov::element::i64, ov::Shape{values.size()}, values.data());
}

Node add(const Node& left, const Node& right) { return make_node<ov::op::v1::Add>(left, right); }

Node reshape(const Node& input, const Shape& shape) {
  return make_node<ov::op::v1::Reshape>(input, integers(shape), true);
}

Node transpose(const Node& input, const Shape& order) {
  return make_node<ov::op::v1::Transpose>(input, integers(order));
}

Node linear(const Node& input, const Matrix& weights, const Matrix& bias, Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::int8_avx2 && Avx2Product::fits(weights)) {
    return avx2_linear(input, weights, bias);
  }
  const Node stored = arithmetic == Arithmetic::int8 ? quantised_constant(weights) : constant(weights);
  Shape bias_shape(input.get_partial_shape().size(), 1);
  bias_shape.back() = bias.size();
  return add(make_node<ov::op::v0::MatMul>(input, stored, false, true), constant(bias, bias_shape));
}

}  // namespace fieldmark
