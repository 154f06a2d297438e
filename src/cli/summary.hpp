#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/study/predict.hpp"

namespace fieldmark {

/// What a run found, in a screenful.
std::string summarise_run(const Json& result, const Path& folder);

// The same for the parts of those names.
std::string summarise_bridge(const Json& part, const Path& folder);
std::string summarise_comparison(const Json& part, const Path& folder);

/// Each image's class, and why it is that one and not the runner-up.
std::string summarise_predictions(const std::vector<ClassifiedImage>& images);

}  // namespace fieldmark
