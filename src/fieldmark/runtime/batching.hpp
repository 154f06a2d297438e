#pragma once

#include <openvino/core/model.hpp>

#include <memory>
#include <string>

namespace fieldmark {

using GraphPointer = std::shared_ptr<ov::Model>;

// These are for graphs with one input and static shapes.

/// A copy for `to` inputs at a time, of a graph for `from`. Null where its shapes do not follow.
GraphPointer with_batch(const ov::Model& graph, std::size_t from, std::size_t to);

/// Whether the graph is small, and so plain that `with_batch` surely keeps the inputs of a batch apart.
bool gains_from_batches(const ov::Model& graph);

/// The graph's own value of this name; one without a node if it has none, or if that is a constant.
ov::Output<ov::Node> find_value(const ov::Model& graph, const std::string& name);

bool is_constant(const ov::Output<ov::Node>& value);

}  // namespace fieldmark
