#pragma once

#include <memory>

#include "fieldmark/base/files.hpp"
#include "fieldmark/encoder/encoder.hpp"
#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

// `folder` holds a SigLIP model in the transformers layout: config.json, model.safetensors and spiece.model.

std::unique_ptr<ImageTower> load_siglip_image_tower(const Path& folder, Arithmetic arithmetic);
std::unique_ptr<TextTower> load_siglip_text_tower(const Path& folder, Arithmetic arithmetic);

}  // namespace fieldmark
