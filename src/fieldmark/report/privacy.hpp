#pragma once

#include <string>
#include <string_view>

#include "fieldmark/base/json.hpp"

namespace fieldmark {

/// An image's path as a report may show it: relative to the data's `root`, or else ".../" and its last name.
std::string shown_path(std::string_view path, std::string_view root);

/// A report is made to be mailed. This takes out of a result whatever tells where things lie: on a machine,
/// on a network, or on the ground.
void hide_whereabouts(Json& result);

}  // namespace fieldmark
