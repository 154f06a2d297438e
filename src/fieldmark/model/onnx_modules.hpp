#pragma once

#include <string>
#include <vector>

#include "fieldmark/model/onnx.pb.h"

namespace fieldmark {

/// A module of the model that was exported, as PyTorch's `named_modules` calls it.
struct ModuleOutput {
  std::string module;
  std::string tensor;
};

/// For each node in order, each module that holds it. A module's last entry is its result.
std::vector<ModuleOutput> module_outputs(const onnx::Graph& graph);

}  // namespace fieldmark
