#pragma once

#include "fieldmark/model/agreement.hpp"
#include "fieldmark/study/models/feed.hpp"

namespace fieldmark {

/// What the user's model made of a sample of the labelled items.
struct ModelTrial {
  const Predictor* classifier = nullptr;
  const ModelFeed* feed = nullptr;
  Rows rows;
  Answers answers;                   ///< For `rows`.
  std::vector<std::string> classes;  ///< The data's.
  std::vector<int> outputs;          ///< For each of those, or -1.
};

/// Sentences on the mistake in the set-up that the trial points to, and its likely fix; "" if there is none.
std::string likely_mistake(const ModelTrial& trial);

}  // namespace fieldmark
