#pragma once

#include <map>
#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// JPEG files in base 64, by the hash of the image.
using Thumbnails = std::map<std::string, std::string>;

/// The images that a result names, each once, those that a reader would miss most first.
struct NamedPictures {
  std::vector<std::string> listed;
  std::vector<std::string> mapped;  ///< Those that are only points of a map.
};

NamedPictures pictures_named(const Json& result);

/// Thumbnails of the images that `result` names, in that order, until there are as many as a report can hold.
/// Thumbnails in `earlier` are not made again.
Thumbnails make_thumbnails(const Json& result, const Dataset& dataset, const Thumbnails& earlier,
                           const Progress& progress);

}  // namespace fieldmark
