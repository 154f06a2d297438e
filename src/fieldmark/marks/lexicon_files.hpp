#pragma once

#include "fieldmark/base/embedded.hpp"

namespace fieldmark {

/// The files under lexicon/.
EmbeddedFiles lexicon_files();

}  // namespace fieldmark
