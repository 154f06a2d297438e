#pragma once

#include <memory>

#include "fieldmark/base/files.hpp"
#include "fieldmark/encoder/text_network.hpp"

namespace fieldmark {

// `folder` holds a SigLIP model in the transformers layout: config.json, model.safetensors and spiece.model.

std::unique_ptr<ImageTower> load_siglip_image_tower(const Path& folder, Arithmetic arithmetic,
                                                    const std::string& device = "CPU");

/// The image tower with its tokens merged in the later layers.
std::unique_ptr<ImageTower> load_merging_siglip_tower(const Path& folder, Arithmetic arithmetic,
                                                      const std::string& device = "CPU");

TextModel read_siglip_text_model(const Path& folder);

}  // namespace fieldmark
