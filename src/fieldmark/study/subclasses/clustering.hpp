#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/study/models/session.hpp"
#include "fieldmark/study/subclasses/options.hpp"
#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// A view's groups, by any of the methods of `--cluster`.
struct Clustering {
  Subclasses found;
  std::vector<int> labels;                      ///< The class in which each row was clustered; -1 for none.
  std::vector<std::vector<float>> memberships;  ///< From the mixture alone.
  std::vector<int> paper_clusters;              ///< From the paper's recipe alone, as is `paper`.
  Json paper;
};

/// A negative label in `classes` leaves its row out.
Clustering cluster_view(const View& view, const Classes& classes, std::span<const int> individuals,
                        const ViewOptions& options, std::uint64_t seed, const Progress& progress);

/// For each item, the class among `classes` that the model gives it; -1 for an output that no item has as its
/// label.
std::vector<int> predicted_classes(const ModelSession& model, const Classes& classes);

}  // namespace fieldmark
