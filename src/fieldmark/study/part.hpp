#pragma once

#include <string>

#include "fieldmark/base/json.hpp"
#include "fieldmark/store/image_table.hpp"

namespace fieldmark {

/// What `describe` or `subclasses` adds to a run.
struct Part {
  std::string name;  ///< Its key in result.json.
  Json result;
  Columns columns;
  std::map<std::string, std::string> texts;  ///< Files of its own, by name.
  std::map<std::string, Matrix> matrices;
};

}  // namespace fieldmark
