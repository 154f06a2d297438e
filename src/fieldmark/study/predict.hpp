#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/encoder/embedder.hpp"
#include "fieldmark/marks/classifier.hpp"
#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

struct PredictOptions {
  std::string encoder;
  std::string precision;
  Machines machines;

  static void fields(auto& self, auto&& visit) {
    visit("encoder", self.encoder, "Where the run's encoder is now, if it has moved");
    visit("precision", self.precision, "By default, the run's",
          std::vector<std::string>{"faster", "fast", "exact"});
    Machines::fields(self.machines, visit);
  }
};

struct ClassifiedImage {
  std::string path;
  std::string label;
  std::string runner_up;
  Prediction prediction;
  std::vector<Reason> reasons;
  bool unlike_every_class = false;
  int source_row = 0;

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

/// The columns of `predict`'s CSV file.
Table prediction_table(const std::vector<ClassifiedImage>& images);

/// A row per image or vector and a column per class. An image that cannot be read stops the job.
Matrix class_probabilities(ClassifierFile file, const DataSource& images, const PredictOptions& options,
                           const Progress& progress);
Matrix class_probabilities(ClassifierFile file, const MatrixView& vectors, const PredictOptions& options,
                           const Progress& progress);

struct PredictRequest {
  Path run;
  std::vector<Path> paths;  ///< Files, or folders of them.
  DataSource held;          ///< In place of `paths`, if it holds anything.
  Path output;              ///< A CSV file, or empty to write nothing.
  PredictOptions options;

  static void fields(auto& self, auto&& visit) { PredictOptions::fields(self.options, visit); }
};

/// Classifies images with a run's classifier.
std::vector<ClassifiedImage> classify(const PredictRequest& request, const Progress& progress);

}  // namespace fieldmark
