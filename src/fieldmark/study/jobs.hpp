#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/held.hpp"
#include "fieldmark/study/describe/options.hpp"
#include "fieldmark/study/subclasses/options.hpp"

namespace fieldmark {

/// The jobs that fill a run folder.
struct RunRequest {
  DataSource data;
  Path folder;
  bool describe = true;
  bool subclasses = true;
  DataOptions data_options;
  DescribeOptions describe_options;
  ViewOptions view_options;

  static void fields(auto& self, auto&& visit) {
    if (self.describe) DescribeOptions::fields(self.describe_options, visit);
    if (self.subclasses) ViewOptions::fields(self.view_options, visit);
    DataOptions::fields(self.data_options, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

struct DemoRequest {
  Path folder;
  DemoOptions options;
  DataOptions data_options;

  static void fields(auto& self, auto&& visit) {
    DemoOptions::fields(self.options, visit);
    fields_but(self.data_options,
               {"features", "individual", "max-per-class", "feature-columns", "path-column", "label-column"},
               visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

/// Finds marks, subclasses or both, saves them with a report, and gives the run's result.json with only the
/// parts that were asked for.
Json run(const RunRequest& request, const Progress& progress);

/// Draws a set of creatures with known answers into the run's folder, as its data, and runs on it.
Json demo(const DemoRequest& request, const Progress& progress);

/// Writes the run's report.html again from the rest of its folder, and gives that file.
Path rebuild_report(const Path& folder);

}  // namespace fieldmark
