#pragma once

#include <string>
#include <vector>

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/live/run.hpp"

namespace fieldmark {

/// What a part of a stored run worked on, but with no encoder, no files and no individuals yet.
struct StoredInputs {
  Inputs inputs;
  Rows rows;                       ///< For each item, its row in images.csv.
  std::vector<std::string> notes;  ///< Where these may differ from what the run had.
};

/// The class that the search for subclasses put a row of images.csv in.
std::string_view searched_class(const StoredRun& run, int row);

/// The view in which subclasses were sought.
StoredInputs subclass_inputs(const StoredRun& run);

/// The embedding from which the marks were learned, with the run's splits.
StoredInputs describe_inputs(const StoredRun& run);

}  // namespace fieldmark
