#pragma once

#include <string_view>

#include "fieldmark/base/json.hpp"
#include "fieldmark/data/table.hpp"

namespace fieldmark {

/// How much of a hash a report keeps. Among a million images, two share that much once in 40 million runs.
inline constexpr std::size_t report_hash_digits = 16;

/// What the viewer needs of images.csv to relabel it: the `ImageColumns` of web/src/schema/report.ts. The
/// user's own columns stay out.
Json image_columns(const Table& images, std::string_view root);

}  // namespace fieldmark
