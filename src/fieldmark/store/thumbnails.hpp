#pragma once

#include <map>
#include <string>

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// JPEG files in base 64, by the hash of the image.
using Thumbnails = std::map<std::string, std::string>;

/// A thumbnail for each image whose hash stands anywhere in `result`. Past the limit, those that stand early
/// in their lists come first. Thumbnails in `earlier` are not made again.
Thumbnails make_thumbnails(const Json& result, const Dataset& dataset, const Thumbnails& earlier,
                           const Progress& progress);

}  // namespace fieldmark
