#pragma once

#include <string>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/json.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/store/thumbnails.hpp"

namespace fieldmark {

/// All that the viewer is given of a stored run: the `Report` of web/src/data.ts. It holds no folder of the
/// user's machine, and its hashes are cut to 16 digits.
Json report_data(const Path& folder);

/// One HTML file that shows a stored run and needs no network.
std::string render_report(const Path& folder);

/// The same for a run that is being written. Only decisions.json is read from `folder`.
std::string render_report(const Path& folder, Json result, const Thumbnails& thumbnails, const Table& images);

}  // namespace fieldmark
