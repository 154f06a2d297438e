#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fieldmark/data/held.hpp"
#include "fieldmark/study/models/train_inputs.hpp"

namespace fieldmark {

/// The items, each with a split, with copies and each `--individual` on one side of a split that is drawn.
std::vector<Item> split_for_training(const Dataset& dataset, const TrainingInputs& inputs,
                                     const DataOptions& options);

struct TrainedModel {
  Mlp mlp;
  std::string onnx;                  ///< The bytes of a whole file.
  std::vector<std::string> classes;  ///< In the order of the logits, which is that of `classes_of`.
  std::vector<int> predicted;        ///< For every item.
  int epochs = 0;
  int trained_rows = 0;
  int test_rows = 0;
  int test_correct = 0;
};

/// Learns the items' labels from all but the test items, and scores it once on those.
TrainedModel train_model(const std::vector<Item>& items, const TrainingInputs& inputs,
                         const MlpOptions& options, std::uint64_t seed, const Progress& progress);

struct TrainRequest {
  DataSource data;
  Path output;
  DataOptions data_options;
  TrainOptions options;

  static void fields(auto& self, auto&& visit) {
    TrainOptions::fields(self.options, visit);
    DataOptions::fields(self.data_options, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

struct TrainResult {
  TrainedModel model;
  std::string input_kind;
  std::vector<std::int64_t> input_shape;
  double commonest_share = 0;  ///< The held-out accuracy of always naming the commonest training class.
  double seconds = 0;          ///< Of training and scoring alone.
};

/// Reads the data, trains on it and writes the ONNX file.
TrainResult train(const TrainRequest& request, const Progress& progress);

}  // namespace fieldmark
