#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"

namespace fieldmark {

/// Images, each by its hash or the first digits of that, in lower case.
using NamedImages = std::vector<std::string>;

/// One of a person's corrections; docs/run-folder.md defines them.
struct Decision {
  enum class Action : std::uint8_t { rename, merge, reject, move };

  Action action = Action::rename;
  std::string title;                ///< For messages: "decisions.json, decision 2 (merge)".
  std::vector<NamedImages> groups;  ///< Two or more for a merge, else one.
  std::string label;                ///< "" for a rejection, and for a move that has `companions`.
  NamedImages companions;           ///< The moved images take the label that these end up with.
};

/// Reads a decisions.json. People write these, so a key that means nothing is an error.
std::vector<Decision> read_decisions(const Path& file);

/// A save that would have lost what the file holds.
class DecisionsConflict : public Error {
 public:
  using Error::Error;
};

/// Names the present content of a run's decisions.json, or its absence.
std::string decisions_revision(const Path& folder);

/// Checks `content`, makes its list that of the run's decisions.json, and gives the new revision. Refuses if
/// the file is no longer at `revision`, or cannot be read.
std::string save_decisions(const Path& folder, const Json& content, const std::string& revision);

}  // namespace fieldmark
