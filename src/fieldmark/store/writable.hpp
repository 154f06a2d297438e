#pragma once

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// Throws an Error about `output` unless files can be made in `folder`, which need not exist yet.
void check_writable(const Path& folder, const Path& output);

}  // namespace fieldmark
