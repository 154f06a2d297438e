#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/marks/subject.hpp"

namespace fieldmark {

struct Mark {
  std::string text;
  std::string slot;
  MarkKind kind = MarkKind::feature;
  std::string prompt;
  float weight = 0;
  float average = 0;  ///< The prompt's mean cosine over the training images.
  RowVector vector;   ///< The prompt's.

  // What the search saw; see `Support` and `PhraseBank::contrast`.
  RowVector contrast;
  float support = 0;
  float support_elsewhere = 0;
  float stability = 0;
  bool proposed = false;  ///< By a language model.
};

/// A class's score is its bias plus each mark's weight × the cosine of its prompt with the image.
struct MarkedClass {
  std::string name;
  float bias = 0;
  std::vector<Mark> marks;  ///< The heaviest first.
};

using Classifier = std::vector<MarkedClass>;

/// A row per class and a column per row of `images`.
Matrix class_scores(const Classifier& classifier, const MatrixView& images);

/// What one phrase adds to the lead of one class over another, against an average image.
struct Reason {
  std::string text;
  bool present = true;  ///< Whether the image matches the phrase better than the average image does.
  float contribution = 0;
};

struct Prediction {
  int label = 0;
  int runner_up = 0;
  float probability = 0;
  float runner_up_probability = 0;
  float lead = 0;  ///< The difference of the two classes' scores.
};

std::vector<Prediction> predict(const Classifier& classifier, const MatrixView& images);

/// The marks of the class and of its runner-up, the greatest contribution first. What they leave of the lead
/// is the lead for an average image.
std::vector<Reason> reasons_for(const Prediction& prediction, const Classifier& classifier,
                                const RowVector& image);

}  // namespace fieldmark
