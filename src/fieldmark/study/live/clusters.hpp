#pragma once

#include <memory>
#include <string>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/study/live/run.hpp"

namespace fieldmark {

struct ClusterRequest {
  std::string method = "default";  ///< Or "paper" or "mixture".
  double eps = 0;                  ///< For "paper"; 0 is chosen from the spacing of the points.
  int level = 0;                   ///< For "default": how many splits deep; 0 takes the tested ones.
};

/// Clusters a stored run again, and writes nothing. What does not depend on eps and level is worked out once.
/// It may be called from several threads.
class Reclusterer {
 public:
  Reclusterer(const StoredRun& run, const Progress& progress);
  Reclusterer(const Reclusterer&) = delete;
  Reclusterer& operator=(const Reclusterer&) = delete;
  ~Reclusterer();

  /// `Clustering` in web/src/live/api.ts.
  Json summary(const ClusterRequest& request);

  /// CSV text with each image's group, numbered from 1 within its class and empty for noise.
  std::string table(const ClusterRequest& request);

 private:
  class Methods;

  const StoredRun* run_;
  std::unique_ptr<Methods> methods_;
};

}  // namespace fieldmark
