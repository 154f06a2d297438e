#pragma once

#include <string_view>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/model/onnx.pb.h"

namespace fieldmark {

// Errors here and in the other steps of the import give the cause alone, for the caller to put beside the
// model's name.

onnx::Model parse_onnx(std::string_view bytes);

struct WeightFiles {
  Path folder;
  std::vector<Path> files;  ///< With their links followed.
};

/// The files of weights that `model`, which was read from `file`, names. With links followed, all must lie in
/// or below the folder of `file`, or that of the file that it links to, as in the Hugging Face cache. The
/// model is changed to name what was checked, from that folder. With no `file` there may be none.
WeightFiles pin_weights(onnx::Model& model, const Path& file);

/// The one input that is not a weight.
onnx::Value& model_input(onnx::Graph& graph);

}  // namespace fieldmark
