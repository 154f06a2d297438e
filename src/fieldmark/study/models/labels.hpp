#pragma once

#include "fieldmark/model/predictor.hpp"
#include "fieldmark/study/models/options.hpp"

namespace fieldmark {

/// How the data's labels and a model's outputs belong together.
struct LabelMatch {
  Classes classes;                        ///< The data's. An item without a label has -1.
  std::vector<std::string> output_names;  ///< One for each output.
  std::vector<int> outputs;               ///< For each class, or -1.

  /// The output of an item's label, or -1.
  [[nodiscard]] int output_of(int row) const {
    return classes.labels[row] < 0 ? -1 : outputs[classes.labels[row]];
  }

  /// The classes that have no output.
  [[nodiscard]] std::vector<std::string> unmatched() const;

  /// Whether there are labels, and none has an output.
  [[nodiscard]] bool is_void() const { return !outputs.empty() && unmatched().size() == outputs.size(); }
};

/// Goes by `--class-order`, else by the model's own names, else by the usual order.
LabelMatch match_labels(const std::vector<Item>& items, const Predictor& classifier,
                        const std::string& order);

}  // namespace fieldmark
