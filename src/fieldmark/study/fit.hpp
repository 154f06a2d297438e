#pragma once

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/held.hpp"
#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/study/describe/options.hpp"

namespace fieldmark {

struct FitRequest {
  DataSource data;
  DescribeOptions options;
  DataOptions data_options;

  static void fields(auto& self, auto&& visit) {
    fields_but(self.options, {"only"}, visit);
    fields_but(self.data_options, {"features", "feature-columns", "label-column"}, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

/// The classifier of `describe`, for a caller who does the judging: no row is held out, and nothing is
/// written.
ClassifierFile fit_classifier(const FitRequest& request, const Progress& progress);

}  // namespace fieldmark
