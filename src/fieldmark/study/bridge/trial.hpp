#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/study/bridge/plan.hpp"
#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/models/session.hpp"

namespace fieldmark {

/// What all the pairs of a bridging study share.
struct BridgeStudy {
  const Inputs* inputs;
  const TrainingGround* ground;
  Rows rows;    ///< Those that are clustered, ascending.
  View pixels;  ///< The model's inputs for `rows`.
  double eps = 0;
};

/// Merges one pair and retrains. Gives an entry of `bridge.pairs` in result.json for each recipe.
Json try_pair(const BridgeStudy& study, ClassPair pair, const std::vector<BridgeRecipe>& recipes);

}  // namespace fieldmark
