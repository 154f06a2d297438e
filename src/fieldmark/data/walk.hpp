#pragma once

#include <string>
#include <vector>

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// Paths are relative to the folder that was walked.
struct Listing {
  std::vector<std::string> files;    ///< In byte order.
  std::vector<SkippedFile> skipped;  ///< Folders that were not entered.
};

/// The files below `root` that may be images, going by their names. Links are followed, but no folder is
/// listed twice.
Listing walk_folder(const Path& root);

}  // namespace fieldmark
