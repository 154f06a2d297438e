#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fieldmark/study/live/inputs.hpp"
#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// One class as a live method divides it. Rows are those of images.csv.
struct LiveClass {
  std::string name;
  std::vector<Rows> groups;
  Rows noise;
  bool is_tested = false;  ///< Whether each split on the way to its groups passed the search's tests.
};

/// A class's tree of groups, which can be cut at any level. A node has the rows that no child of it has.
struct KeptTree {
  std::string name;
  std::vector<Group> nodes;

  /// The most splits between the whole class and a group.
  [[nodiscard]] int depth() const;

  /// The groups after at most `level` splits, tested or not; at level 0, after all the tested ones.
  [[nodiscard]] LiveClass cut(int level) const;
};

/// The trees of the default method as the run stored them; nothing if it is too old, or used another method.
std::optional<std::vector<KeptTree>> stored_trees(const StoredRun& run);

/// The trees of a search that was made on `stored`.
std::vector<KeptTree> trees_of(const Subclasses& found, const StoredInputs& stored);

}  // namespace fieldmark
