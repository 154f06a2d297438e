#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/embedded.hpp"
#include "fieldmark/marks/subject.hpp"

namespace fieldmark {

struct Lexicon {
  std::vector<Subject> subjects;
  Subject general;            ///< For images that no subject fits.
  std::vector<Slot> context;  ///< The slots about the photo, which serve every subject.
  std::vector<std::string> small_parts;

  /// The user's own words for a subject, with the slots of the subject that they name, else the general ones.
  [[nodiscard]] Subject subject_called(const std::string& words) const;
};

/// Reads shared.json, general.json and a file per subject, as docs/lexicon.md describes them.
Lexicon parse_lexicon(const EmbeddedFiles& files);

}  // namespace fieldmark
