#pragma once

#include "fieldmark/base/embedded.hpp"

namespace fieldmark {

/// live.js and live.css, bundled from web/src/live.
EmbeddedFiles live_files();

}  // namespace fieldmark
