#pragma once

#include <map>
#include <string>

#include "fieldmark/base/json.hpp"

namespace fieldmark {

struct FoundRuns {
  std::map<std::string, Path> folders;  ///< By their path below the root, which is itself ".".
  bool is_complete = true;              ///< False if there were too many folders to look in them all.
};

/// The runs in and below `root`, broken ones too. Hidden folders and links are not entered.
FoundRuns find_runs(const Path& root);

/// A run's line in the list: `ListedRun` in web/src/live/api.ts. One that cannot be read has a `problem`.
Json listed_run(const std::string& name, const Path& folder);

}  // namespace fieldmark
