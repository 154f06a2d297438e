#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"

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

}  // namespace fieldmark
