#pragma once

#include <openvino/core/model.hpp>

#include <memory>
#include <string>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

using GraphPointer = std::shared_ptr<ov::Model>;

/// Converts an ONNX file whose input has a fixed shape into a float32 graph with its constants folded and a
/// name on every value. Weights that are not in `bytes` are sought beside `file`.
GraphPointer import_graph(std::string bytes, const Path& file);

/// Numbers the values that have no name, and refuses one that has no fixed shape.
void name_values(const ov::Model& graph, std::string_view prefix);

/// A copy for `to` inputs at a time, of a graph for `from`. Null where its shapes do not follow.
GraphPointer with_batch(const ov::Model& graph, std::size_t from, std::size_t to);

/// Whether the graph is small, and so plain that `with_batch` surely keeps the inputs of a batch apart.
bool gains_from_batches(const ov::Model& graph);

/// The graph's own value of this name; one without a node if it has none, or if that is a constant.
ov::Output<ov::Node> find_value(const ov::Model& graph, const std::string& name);

bool is_constant(const ov::Output<ov::Node>& value);

}  // namespace fieldmark
