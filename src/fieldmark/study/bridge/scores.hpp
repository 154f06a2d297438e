#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"

namespace fieldmark {

// `pairs` is the list of that name in a bridge's result.

std::string pairs_csv(const Json& pairs);

/// Each recipe's mean agreement, and how often it ranked the merged class first.
Json recipe_totals(const Json& pairs);

/// What the default method could and could not detect on this data, in sentences.
std::vector<std::string> detection_notes(const Json& pairs);

}  // namespace fieldmark
