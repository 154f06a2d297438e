#pragma once

#include <string>

#include "fieldmark/base/files.hpp"
#include "fieldmark/runtime/batching.hpp"

namespace fieldmark {

/// Converts an ONNX file whose input has a fixed shape into a float32 graph with its constants folded and a
/// name on every value. Weights that are not in `bytes` are sought beside `file`.
GraphPointer import_graph(std::string bytes, const Path& file);

/// Numbers the values that have no name, and refuses one that has no fixed shape.
void name_values(const ov::Model& graph, std::string_view prefix);

/// A graph and its weights as bytes for a worker, and back.
std::string packed_graph(const ov::Model& graph);
GraphPointer unpacked_graph(std::string_view bytes);

}  // namespace fieldmark
