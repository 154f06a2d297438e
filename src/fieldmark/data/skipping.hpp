#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// Why `attempt` could not read its file, without the file's name; "" if it could.
std::string failure_of(const std::function<void()>& attempt);

/// Moves each item whose entry in `reasons` is not empty to `skipped`. Gives the rows that the others had.
std::vector<int> skip_items(Dataset& dataset, const std::vector<std::string>& reasons);

}  // namespace fieldmark
