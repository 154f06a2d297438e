#pragma once

#include "fieldmark/explain/tape.hpp"

// A rule gives multipliers m at a node's inputs from those at its outputs, such that the sum of m × change is
// the same on both sides. Where input and reference coincide, m is the gradient.
namespace fieldmark {

/// The rescale rule's multiplier for max(x, 0).
Node rectifier_slope(const ValuePair& x);

/// Functions of one value.
BackwardRules activation_rules();

/// Functions of two or three values, with broadcasting.
BackwardRules arithmetic_rules();

/// Matrix products, reductions and softmax.
BackwardRules mixing_rules();

/// Operators that only move or copy values, and resizing.
BackwardRules movement_rules();

BackwardRules convolution_rules();
BackwardRules pooling_rules();

}  // namespace fieldmark
