#pragma once

#include <string>
#include <vector>

#include "fieldmark/model/onnx.pb.h"

namespace fieldmark {

/// The classes that scikit-learn's exporter lists in a graph; none for other exporters.
std::vector<std::string> listed_class_names(const onnx::Graph& graph);

/// Makes the logits the only output, drops all that follows them, and restates scikit-learn's operators as
/// standard ones.
void end_at_logits(onnx::Model& model);

}  // namespace fieldmark
