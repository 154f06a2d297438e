#pragma once

#include "fieldmark/base/files.hpp"
#include "fieldmark/encoder/encoder.hpp"
#include "fieldmark/marks/appearance.hpp"
#include "fieldmark/marks/classifier.hpp"

namespace fieldmark {

/// classifier.json: all that `predict` needs.
struct ClassifierFile {
  EncoderIdentity encoder;
  Classifier classes;  ///< The marks' vectors are not stored: the prompts are what counts.
  Appearance appearance;
  bool truth_rules = true;  ///< Whether the marks had to pass them.
};

/// What the user is told wherever marks that did not are shown.
inline constexpr const char* untested_phrases_note =
    "These phrases come from the paper's search, and passed no truth rule: they tell the classes apart, but "
    "may "
    "be false of them.";

std::string to_text(const ClassifierFile& classifier);

/// `file` is what messages call the text.
ClassifierFile parse_classifier(std::string_view text, const Path& file);

/// `file` is a classifier.json, or a run folder that holds one.
ClassifierFile read_classifier(const Path& file);

}  // namespace fieldmark
