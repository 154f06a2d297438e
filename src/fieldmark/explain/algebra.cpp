#include "fieldmark/explain/algebra.hpp"

#include <openvino/op/abs.hpp>
#include <openvino/op/clamp.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/divide.hpp>
#include <openvino/op/equal.hpp>
#include <openvino/op/exp.hpp>
#include <openvino/op/greater.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/maximum.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/power.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/reduce_sum.hpp>
#include <openvino/op/select.hpp>
#include <openvino/op/sqrt.hpp>
#include <openvino/op/subtract.hpp>

#include <functional>
#include <numeric>

namespace fieldmark {
namespace {

const ov::op::v0::Constant& as_constant(const Node& tensor) {
  return dynamic_cast<const ov::op::v0::Constant&>(*tensor.get_node());
}

Node scalar_like(float value, const Node& tensor) { return scalar(value, tensor.get_element_type()); }

}  // namespace

Shape shape_of(const Node& tensor) { return {tensor.get_shape().begin(), tensor.get_shape().end()}; }

std::int64_t size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

bool made_by(const Node& tensor, std::string_view type) { return tensor.get_node()->get_type_name() == type; }

std::vector<float> constant_floats(const Node& constant) {
  return as_constant(constant).cast_vector<float>();
}

Shape constant_integers(const Node& constant) { return as_constant(constant).cast_vector<std::int64_t>(); }

Shape constant_axes(const Node& constant, std::size_t rank) {
  Shape axes = constant_integers(constant);
  for (auto& axis : axes) axis += axis < 0 ? static_cast<std::int64_t>(rank) : 0;
  return axes;
}

Node scalar(float value, const ov::element::Type& type) {
  return make_node<ov::op::v0::Constant>(type, ov::Shape{}, value);
}

Node filled(const Shape& shape, float value) {
  return make_node<ov::op::v0::Constant>(ov::element::f32, ov::Shape(shape.begin(), shape.end()), value);
}

Node converted(const Node& tensor, const ov::element::Type& type) {
  return tensor.get_element_type() == type ? tensor : make_node<ov::op::v0::Convert>(tensor, type);
}

Node shaped(const Node& tensor, const Shape& shape) {
  if (shape_of(tensor) == shape) return tensor;
  if (made_by(tensor, "Reshape")) return shaped(tensor.get_node()->input_value(0), shape);
  return reshape(tensor, shape);
}

Node per_channel(const Node& values, std::size_t rank) {
  Shape shape(rank, 1);
  shape.at(1) = size_of(shape_of(values));
  return shaped(values, shape);
}

Node operator+(const Node& left, const Node& right) { return add(left, right); }
Node operator-(const Node& left, const Node& right) { return make_node<ov::op::v1::Subtract>(left, right); }
Node operator*(const Node& left, const Node& right) { return make_node<ov::op::v1::Multiply>(left, right); }
Node operator/(const Node& left, const Node& right) { return make_node<ov::op::v1::Divide>(left, right); }
Node operator+(const Node& left, float right) { return left + scalar_like(right, left); }
Node operator*(const Node& left, float right) { return left * scalar_like(right, left); }
Node operator-(float left, const Node& right) { return scalar_like(left, right) - right; }
Node operator/(float left, const Node& right) { return scalar_like(left, right) / right; }

Node safe_quotient(const Node& dividend, const Node& divisor) {
  return where(equals(divisor, scalar(0)), scalar(0), dividend / divisor);
}

Node absolute(const Node& tensor) { return make_node<ov::op::v0::Abs>(tensor); }

Node clamped(const Node& tensor, double low, double high) {
  return make_node<ov::op::v0::Clamp>(tensor, low, high);
}

Node exponential(const Node& tensor) { return make_node<ov::op::v0::Exp>(tensor); }
Node larger(const Node& left, const Node& right) { return make_node<ov::op::v1::Maximum>(left, right); }

Node power(const Node& base, float exponent) {
  return make_node<ov::op::v1::Power>(base, scalar_like(exponent, base));
}

Node square_root(const Node& tensor) { return make_node<ov::op::v0::Sqrt>(tensor); }
Node exceeds(const Node& left, const Node& right) { return make_node<ov::op::v1::Greater>(left, right); }
Node equals(const Node& left, const Node& right) { return make_node<ov::op::v1::Equal>(left, right); }

Node where(const Node& mask, const Node& chosen, const Node& otherwise) {
  return make_node<ov::op::v1::Select>(mask, chosen, otherwise);
}

Node sum_over(const Node& tensor, const Shape& axes) {
  return axes.empty() ? tensor : make_node<ov::op::v1::ReduceSum>(tensor, integers(axes), true);
}

Node mean_over(const Node& tensor, const Shape& axes) {
  return make_node<ov::op::v1::ReduceMean>(tensor, integers(axes), true);
}

Node sum_to(const Node& tensor, const Shape& shape) {
  const Shape extents = shape_of(tensor);
  Shape axes;
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] != extents[axis]) axes.push_back(axis);
  }
  return sum_over(tensor, axes);
}

Node matrix_product(const Node& left, const Node& right, bool transpose_left, bool transpose_right) {
  return make_node<ov::op::v0::MatMul>(left, right, transpose_left, transpose_right);
}

}  // namespace fieldmark
