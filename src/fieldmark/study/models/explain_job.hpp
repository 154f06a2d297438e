#pragma once

#include <cstdint>
#include <optional>

#include "fieldmark/data/held.hpp"
#include "fieldmark/study/models/options.hpp"

namespace fieldmark {

struct ExplainOptions {
  std::string labels;
  std::string target;

  static void fields(auto& self, auto&& visit) {
    visit("labels", self.labels, "For a .npy DATA: a .npy file with the class of each input, as a number");
    visit("target", self.target, "Explain this class for every input, or predicted for the predicted one");
  }
};

struct ExplainRequest {
  DataSource data;
  Path output;
  ExplainOptions options;
  ModelOptions model_options;
  DataOptions data_options;

  static void fields(auto& self, auto&& visit) {
    fields_but(self.model_options, {"train-on", "side", "hidden", "epochs", "batch-size", "learning-rate"},
               visit);
    ExplainOptions::fields(self.options, visit);
    DataOptions::fields(self.data_options, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

struct ExplainResult {
  std::string accuracy;             ///< As a line of text; "" where no input has a label.
  std::vector<std::int64_t> shape;  ///< Of the array that was written.
  Path rows_file;
  int references = 0;
  std::optional<double> completeness_error;  ///< DeepSHAP's worst, relative.
  double set_up_seconds = 0;                 ///< Reading, predicting, compiling and running the references.
  double explaining_seconds = 0;
};

/// Writes an attribution per input to `output`, F.npy, and beside it F.rows.csv, which says what each row
/// explains.
ExplainResult explain_inputs(const ExplainRequest& request, const Progress& progress);

}  // namespace fieldmark
