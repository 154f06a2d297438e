#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fieldmark/model/mlp.hpp"

namespace fieldmark {

/// An ONNX file from "input", any number of rows of `input_shape`, to "logits". Its nodes lie in modules
/// named hidden1, hidden2 and so on, and output.
std::string mlp_to_onnx(const Mlp& mlp, const std::vector<std::int64_t>& input_shape,
                        const std::map<std::string, std::string>& metadata);

}  // namespace fieldmark
