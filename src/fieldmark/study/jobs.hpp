#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/study/describe_options.hpp"
#include "fieldmark/study/view_options.hpp"

namespace fieldmark {

/// The jobs that fill a run folder.
struct RunRequest {
  Path data;
  Path folder;
  bool describe = true;
  bool subclasses = true;
  DataOptions data_options;
  DescribeOptions describe_options;
  ViewOptions view_options;
};

/// Finds marks, subclasses or both, saves them with a report, and gives the run's result.json with only the
/// parts that were asked for.
Json run(const RunRequest& request, const Progress& progress);

/// Draws a set of creatures with known answers into the run's folder, as its data, and runs on it.
Json demo(RunRequest request, const DemoOptions& options, const Progress& progress);

/// Writes the run's report.html again from the rest of its folder, and gives that file.
Path rebuild_report(const Path& folder);

}  // namespace fieldmark
