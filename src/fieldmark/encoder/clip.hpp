#pragma once

#include <memory>

#include "fieldmark/encoder/checkpoint.hpp"
#include "fieldmark/encoder/text_network.hpp"

namespace fieldmark {

// `folder` holds the `files` of a CLIP model, in the layout of transformers or of open_clip.

std::unique_ptr<ImageTower> load_clip_image_tower(const Path& folder, const EncoderFiles& files,
                                                  Arithmetic arithmetic, const std::string& device = "CPU");
TextModel read_clip_text_model(const Path& folder, const EncoderFiles& files);

}  // namespace fieldmark
