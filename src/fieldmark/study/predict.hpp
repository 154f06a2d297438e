#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/encoder/embedder.hpp"
#include "fieldmark/marks/classifier.hpp"
#include "fieldmark/store/classifier_file.hpp"

namespace fieldmark {

struct PredictOptions {
  std::string encoder;
  std::string precision;

  static void fields(auto& self, auto&& visit) {
    visit("encoder", self.encoder, "Where the run's encoder is now, if it has moved");
    visit("precision", self.precision, "By default, the run's", std::vector<std::string>{"fast", "exact"});
  }
};

struct ClassifiedImage {
  std::string path;
  std::string label;
  std::string runner_up;
  Prediction prediction;
  std::vector<Reason> reasons;
  bool unlike_every_class = false;

  /// The part of the lead that an average image would have too.
  [[nodiscard]] float baseline() const;

  /// As in `more like "a red breast" +2.10`, where more and less are against the average training image.
  [[nodiscard]] std::vector<std::string> reason_texts() const;
};

/// The encoder that a classifier was made with, or an Error if that is not what `options` lead to.
Embedder open_same_encoder(const EncoderIdentity& identity, const PredictOptions& options,
                           const Progress& progress);

/// Gives each mark its vector.
void embed_prompts(Classifier& classifier, Embedder& embedder);

/// For a classifier whose prompts are embedded. The paths are left empty.
std::vector<ClassifiedImage> classify_vectors(const ClassifierFile& file, const Matrix& vectors);

/// Classifies the files among and below `paths` with a run's classifier, and writes a CSV file to `output`
/// unless that is empty.
std::vector<ClassifiedImage> classify(const Path& run, const std::vector<Path>& paths, const Path& output,
                                      const PredictOptions& options, const Progress& progress);

}  // namespace fieldmark
