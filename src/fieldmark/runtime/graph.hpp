#pragma once

#include <openvino/core/node.hpp>

#include <cstdint>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/runtime/safetensors.hpp"

namespace fieldmark {

/// A value in an OpenVINO graph.
using Node = ov::Output<ov::Node>;

/// How a graph multiplies by its weights.
enum class Arithmetic : std::uint8_t {
  float32,
  int8,       ///< 8-bit weights; with VNNI, OpenVINO quantises the inputs as well.
  int8_avx2,  ///< 8-bit weights and inputs by `Avx2Product`.
};

/// The faster kind of int8 on this CPU.
Arithmetic fastest_arithmetic();

template <typename Operation, typename... Arguments>
Node make_node(Arguments&&... arguments) {
  return std::make_shared<Operation>(std::forward<Arguments>(arguments)...);
}

Node constant(const Matrix& values, const Shape& shape);
Node constant(const Matrix& values);
Node integers(const Shape& values);

Node add(const Node& left, const Node& right);

/// In `shape`, 0 keeps an axis's extent and -1 takes what is left.
Node reshape(const Node& input, const Shape& shape);
Node transpose(const Node& input, const Shape& order);

/// input × weightsᵀ + bias over the last axis. `weights` has a row per output; `bias` is one row.
Node linear(const Node& input, const Matrix& weights, const Matrix& bias, Arithmetic arithmetic);

}  // namespace fieldmark
