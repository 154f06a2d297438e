#pragma once

#include "fieldmark/base/tally.hpp"
#include "fieldmark/study/models/feed.hpp"

namespace fieldmark {

/// One pass of a model over all of a feed's items, in any order. It fills in the hashes of their pictures.
class ModelPass {
 public:
  ModelPass(const Predictor& classifier, ModelFeed& feed, std::vector<ModelLayer> layers,
            const Progress& progress);

  /// Passes over the rows that it has already run.
  void run(Rows rows);

  /// Runs the rest. Gives `dataset` the items that could be read, and returns the rows that they had.
  Rows finish(Dataset& dataset);

  std::vector<int> predicted;
  std::vector<Matrix> activations;    ///< For each of the layers.
  std::vector<std::string> failures;  ///< As in `FedBlock`.

 private:
  void run_block(std::span<const int> rows);

  const Predictor* classifier_;
  ModelFeed* feed_;
  std::vector<ModelLayer> layers_;
  const Progress* progress_;
  Tally tally_;
};

/// The column of each row's largest logit.
std::vector<int> top_outputs(const Matrix& logits);

}  // namespace fieldmark
