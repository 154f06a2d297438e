#pragma once

#include <string>
#include <utility>
#include <vector>

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// A way to cluster, and the view that it is given.
struct BridgeRecipe {
  std::string name;
  std::string cluster;
  std::string view;  ///< "explanations", "activations", or "pixels" for the model's inputs of any kind.

  /// `--eps` is on the scale of explanations; other views choose their own.
  [[nodiscard]] double eps(double given) const { return name == "paper" ? given : 0; }
};

/// Those of `--recipes`.
std::vector<BridgeRecipe> recipes_named(const std::string& list);

/// Two classes, the lower first.
using ClassPair = std::pair<int, int>;

/// Those of `--pairs`, or all where it is empty.
std::vector<ClassPair> pairs_named(const std::string& list, const std::vector<std::string>& names);

/// The classes with the second of `pair` put into the first.
Classes merged_classes(const Classes& classes, ClassPair pair);

}  // namespace fieldmark
