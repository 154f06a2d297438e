#pragma once

#include "fieldmark/encoder/checkpoint.hpp"
#include "fieldmark/encoder/image_network.hpp"
#include "fieldmark/encoder/transformer.hpp"

namespace fieldmark {

struct ClipConfig {
  TransformerConfig vision;
  PatchConfig patches;

  TransformerConfig text;
  int vocabulary = 0;
  int text_positions = 0;

  int dimensions = 0;  ///< Of the space that images and phrases share.
};

/// Reads a CLIP model's settings in either layout, and refuses any that would change its vectors unnoticed.
ClipConfig read_clip_config(const Path& folder, const EncoderFiles& files);

}  // namespace fieldmark
