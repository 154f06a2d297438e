#pragma once

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/study/describe/description.hpp"

namespace fieldmark {

/// What is stored of `classifier`, which the search of `description` found.
ClassifierFile classifier_file(const Classifier& classifier, const Inputs& inputs, const Words& words,
                               const Description& description);

/// A run's checkpoint.json: the best classifier of a search that has not finished, in the form that `predict`
/// takes. The search itself is resumed from the cache, by doing it again with nothing to ask or encode.
class SearchCheckpoint {
 public:
  SearchCheckpoint(Path folder, const Inputs& inputs, const Words& words, const Description& description);

  /// Keeps `classifier`, and writes it if the file is old.
  void update(const Classifier& classifier);

  /// Writes the last one now. False if there is none.
  bool save();

  void discard() const;

  [[nodiscard]] Path file() const;

 private:
  Path folder_;
  const Inputs* inputs_;
  const Words* words_;
  const Description* description_;
  Classifier latest_;
  Stopwatch unsaved_;
};

}  // namespace fieldmark
