#pragma once

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/subclasses/options.hpp"

namespace fieldmark {

/// Which views a job cannot do without.
struct Needs {
  bool embedding = false;
  const ViewOptions* subclasses = nullptr;  ///< Null if none are sought.
};

/// Reads, encodes or explains the views. With no images, and no `--features` that are the encoder's,
/// `embedding` stays unset.
Inputs load_inputs(Dataset dataset, const DataOptions& options, const Needs& needs, const Progress& progress);

}  // namespace fieldmark
