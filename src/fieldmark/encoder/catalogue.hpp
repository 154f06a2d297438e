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

/// The encoder of this name, or the one in this folder.
std::unique_ptr<Encoder> open_encoder(const std::string& name, Precision precision, Cache& cache,
                                      const Progress& progress);

}  // namespace fieldmark
