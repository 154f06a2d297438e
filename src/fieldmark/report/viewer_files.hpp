#pragma once

#include "fieldmark/base/embedded.hpp"

namespace fieldmark {

/// viewer.js and viewer.css, bundled from web/.
EmbeddedFiles viewer_files();

}  // namespace fieldmark
