#pragma once

#include <string_view>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/model/onnx.pb.h"

namespace fieldmark {

// Errors here and in the other steps of the import give the cause alone, for the caller to put beside the
// model's name.

onnx::Model parse_onnx(std::string_view bytes);

/// The files of weights that `model` names. Each must lie in `folder` or below it, with links followed, and
/// be long enough. With no folder there may be none.
std::vector<Path> weight_files(const onnx::Model& model, const Path& folder);

/// The one input that is not a weight.
onnx::Value& model_input(onnx::Graph& graph);

}  // namespace fieldmark
