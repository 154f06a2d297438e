#pragma once

#include <string>

#include "fieldmark/base/json.hpp"
#include "fieldmark/store/thumbnails.hpp"

namespace fieldmark {

/// One HTML file that shows a run and needs no network. It holds no folder of the user's machine.
std::string render_report(Json result, const Thumbnails& thumbnails);

}  // namespace fieldmark
