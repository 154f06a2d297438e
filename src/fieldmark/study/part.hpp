#pragma once

#include <string>

#include "fieldmark/base/json.hpp"
#include "fieldmark/store/image_table.hpp"

namespace fieldmark {

/// What a job adds to a run.
struct Part {
  std::string name;  ///< Its key in result.json.
  Json result;
  Columns columns;
  std::map<std::string, std::string> texts;  ///< Files of its own, by name.
  std::map<std::string, Matrix> matrices;
  bool needs_views = true;  ///< If not, its vectors never replace those that `describe` keeps.
};

}  // namespace fieldmark
