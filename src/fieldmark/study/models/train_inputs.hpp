#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/model/mlp.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

struct TrainOptions : MlpOptions {
  std::string train_on = "auto";
  int side = 0;

  static void fields(auto& self, auto&& visit) {
    visit("train-on", self.train_on,
          "What a trained model sees of images; auto is pixels for IDX files and embeddings for image files",
          Choices{"auto", "pixels", "embedding"});
    visit("side", self.side, "Train on pixels at this width and height; 0 keeps small images as they are");
    MlpOptions::fields(self, visit);
  }

  void check() const;
};

/// The numbers that a model is trained on. Row n is item n of the dataset.
struct TrainingInputs {
  std::string kind;                 ///< "pixels", "columns", "features" or "embedding".
  std::vector<std::int64_t> shape;  ///< Of one row: channels, height and width for pixels; else its length.
  Matrix values;                    ///< Pixels run from 0 to 1.
  std::map<std::string, std::string> metadata;  ///< For the ONNX file: how to make these inputs again.
};

/// Whether `read_training_inputs` would give the embedding.
bool trains_on_embedding(const Dataset& dataset, const DataOptions& data_options,
                         const TrainOptions& options);

/// Reads or encodes them, fills in the items' hashes, and moves items that cannot be read to `skipped`.
TrainingInputs read_training_inputs(Dataset& dataset, const DataOptions& data_options,
                                    const TrainOptions& options, const Progress& progress);

/// The same, as the model whose file has this `metadata` saw them. Unset for a model that `train` did not
/// write.
std::optional<TrainingInputs> remake_training_inputs(Dataset& dataset, const DataOptions& data_options,
                                                     const std::map<std::string, std::string>& metadata,
                                                     const Progress& progress);

/// The feature columns of the model whose file has this `metadata`; none unless `train` wrote it from a
/// table.
std::vector<std::string> trained_columns(const std::map<std::string, std::string>& metadata);

}  // namespace fieldmark
