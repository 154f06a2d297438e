#pragma once

#include <fmt/core.h>

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// "path|label|split" for each item.
inline std::vector<std::string> listed(const Dataset& dataset) {
  std::vector<std::string> lines;
  lines.reserve(dataset.items.size());
  for (const Item& item : dataset.items)
    lines.push_back(fmt::format("{}|{}|{}", item.path, item.label, to_string(item.split)));
  return lines;
}

/// "path: reason" for each skipped file.
inline std::vector<std::string> skipped(const Dataset& dataset) {
  std::vector<std::string> lines;
  lines.reserve(dataset.skipped.size());
  for (const auto& [path, reason] : dataset.skipped) lines.push_back(fmt::format("{}: {}", path, reason));
  return lines;
}

}  // namespace fieldmark
