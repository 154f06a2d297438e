#pragma once

#include <vector>

#include "fieldmark/runtime/graph.hpp"

// Graph operations under short names, so that rules read as formulas. Shapes are static, and operands
// broadcast as in NumPy.
namespace fieldmark {

Shape shape_of(const Node& tensor);
std::int64_t size_of(const Shape& shape);

/// Whether an operator of this name makes `tensor`.
bool made_by(const Node& tensor, std::string_view type);

/// The values of a Constant.
std::vector<float> constant_floats(const Node& constant);
Shape constant_integers(const Node& constant);

/// The axes that a Constant lists, counted from the front.
Shape constant_axes(const Node& constant, std::size_t rank);

Node scalar(float value, const ov::element::Type& type = ov::element::f32);
Node filled(const Shape& shape, float value);
Node converted(const Node& tensor, const ov::element::Type& type = ov::element::f32);

/// Like `reshape`, but adds no node where none is needed: each one costs the plugin its memory layout.
Node shaped(const Node& tensor, const Shape& shape);

/// One value per channel, shaped to broadcast over axis 1 of a tensor of this rank.
Node per_channel(const Node& values, std::size_t rank);

Node operator+(const Node& left, const Node& right);
Node operator-(const Node& left, const Node& right);
Node operator*(const Node& left, const Node& right);
Node operator/(const Node& left, const Node& right);
Node operator+(const Node& left, float right);
Node operator*(const Node& left, float right);
Node operator-(float left, const Node& right);
Node operator/(float left, const Node& right);

/// The quotient, and 0 where `divisor` is 0.
Node safe_quotient(const Node& dividend, const Node& divisor);

Node absolute(const Node& tensor);
Node clamped(const Node& tensor, double low, double high);
Node exponential(const Node& tensor);
Node larger(const Node& left, const Node& right);
Node power(const Node& base, float exponent);
Node square_root(const Node& tensor);

/// Masks, and a choice by one.
Node exceeds(const Node& left, const Node& right);
Node equals(const Node& left, const Node& right);
Node where(const Node& mask, const Node& chosen, const Node& otherwise);

/// Reductions that leave each of `axes` with an extent of 1.
Node sum_over(const Node& tensor, const Shape& axes);
Node mean_over(const Node& tensor, const Shape& axes);

/// Undoes a broadcast from `shape`, which has the tensor's rank, by summing.
Node sum_to(const Node& tensor, const Shape& shape);

Node matrix_product(const Node& left, const Node& right, bool transpose_left, bool transpose_right);

}  // namespace fieldmark
