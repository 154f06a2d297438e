#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/subclass/paper_clusters.hpp"

namespace fieldmark {

/// The paper's histograms and variances, as in result.json.
Json paper_json(const PaperPoints& points, const PaperClusters& clusters,
                const std::vector<std::string>& names);

}  // namespace fieldmark
