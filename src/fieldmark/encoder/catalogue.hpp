#pragma once

#include <memory>
#include <string>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/encoder/cache.hpp"
#include "fieldmark/encoder/encoder.hpp"
#include "fieldmark/runtime/hub.hpp"

namespace fieldmark {

/// The files of the default encoder.
PinnedModel default_model();

/// The files of OpenAI's CLIP ViT-B/32, which the LLM-Mutate paper used.
PinnedModel paper_model();

/// The encoder in this folder, or the one of this name on the hub: OWNER/MODEL or OWNER/MODEL@REVISION. The
/// two models above are downloaded when a tower is loaded, and others at once, since their files decide their
/// identity. The towers run on `device`, but for the one with gradients, which stays on the CPU.
std::unique_ptr<Encoder> open_encoder(const std::string& name, Precision precision, Cache& cache,
                                      const Progress& progress, const std::string& device = "CPU");

}  // namespace fieldmark
