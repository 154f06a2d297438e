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
};

std::string to_text(const ClassifierFile& classifier);

/// `file` is a classifier.json, or a run folder that holds one.
ClassifierFile read_classifier(const Path& file);

}  // namespace fieldmark
