#pragma once

#include "fieldmark/base/files.hpp"
#include "fieldmark/encoder/image_network.hpp"
#include "fieldmark/encoder/transformer.hpp"

namespace fieldmark {

struct SiglipConfig {
  TransformerConfig vision;
  PatchConfig patches;

  TransformerConfig text;
  int vocabulary = 0;
  int text_positions = 0;
};

/// Reads a config.json, and refuses a model that is not SigLIP or that uses another activation.
SiglipConfig read_siglip_config(const Path& file);

}  // namespace fieldmark
