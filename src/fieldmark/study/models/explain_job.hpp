#pragma once

#include <cstdint>
#include <optional>

#include "fieldmark/data/table.hpp"
#include "fieldmark/model/function_classifier.hpp"
#include "fieldmark/study/models/options.hpp"

namespace fieldmark {

struct ExplainOptions {
  std::string labels;
  std::string target;
  /// The caller's, with "" for none; `labels` is then what messages call them.
  std::optional<std::vector<std::string>> held_labels;

  static void fields(auto& self, auto&& visit) {
    visit("labels", self.labels, "For a .npy DATA: a .npy file with the class of each input, as a number");
    visit("target", self.target, "Explain this class for every input, or predicted for the predicted one");
  }
};

struct ExplainRequest {
  ModelData data;
  Path output;  ///< Empty keeps the attributions in the result.
  ExplainOptions options;
  ModelOptions model_options;
  DataOptions data_options;
  /// The caller's; `model_options.model` is then what messages call it.
  std::shared_ptr<const PredictionFunction> function;
  int previews = 0;  ///< How many of the first pictures get one.

  static void fields(auto& self, auto&& visit) {
    fields_but(self.model_options, {"train-on", "side", "hidden", "epochs", "batch-size", "learning-rate"},
               visit);
    ExplainOptions::fields(self.options, visit);
    DataOptions::fields(self.data_options, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

/// A model's input and its map, each summed over the channels and into the same small grid.
struct MapPreview {
  Matrix picture;
  Matrix map;
};

struct ExplainResult {
  std::string accuracy_text;       ///< "" where no input has a label.
  std::optional<double> accuracy;  ///< The share in that text.
  std::vector<std::int64_t> shape;
  Matrix values;  ///< A row per input, where there is no output file.
  /// What each row explains. Paths start from the output's folder, or else the working folder.
  Table rows;
  Path rows_file;
  std::vector<std::string> columns;  ///< Where each value is a table's column, their names.
  std::vector<MapPreview> previews;
  int references = 0;
  std::optional<double> completeness_error;  ///< DeepSHAP's worst, relative.
  double set_up_seconds = 0;                 ///< Reading, predicting, compiling and running the references.
  double explaining_seconds = 0;
};

/// Finds an attribution per input. With an `output`, F.npy, it writes them there, and the rows to F.rows.csv.
ExplainResult explain_inputs(const ExplainRequest& request, const Progress& progress);

}  // namespace fieldmark
