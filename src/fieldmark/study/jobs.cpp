#include "fieldmark/study/jobs.hpp"

#include <fmt/format.h>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/report/report.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/describe/description.hpp"
#include "fieldmark/study/inputs/class_lists.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/loading.hpp"
#include "fieldmark/study/models/session.hpp"
#include "fieldmark/study/outputs.hpp"
#include "fieldmark/study/saving.hpp"
#include "fieldmark/study/settings.hpp"
#include "fieldmark/study/subclasses/part.hpp"

namespace fieldmark {
namespace {

/// Adds to a part what was asked for, and how long it took.
Part timed(Json settings, double reading_seconds, const std::function<Part()>& make) {
  const Stopwatch stopwatch;
  Part part = make();
  part.result["seconds"]["images"] = figure(reading_seconds);
  part.result["seconds"]["total"] = figure(reading_seconds + stopwatch.seconds());
  part.result["settings"] = std::move(settings);
  return part;
}

void check(const RunRequest& request) {
  request.describe_options.check();
  request.view_options.check();
  if (!request.data_options.features.empty() && request.view_options.view == "pixels") {
    throw UsageError("--features and --view {} both say what to look in; give one of them",
                     request.view_options.view);
  }
}

/// The user's vectors are not copied into the run, so it records where they are and how to know them.
Json features_json(const RunRequest& request, const Inputs& inputs) {
  if (request.data_options.held_features) return {{"held", true}};
  const Path file = request.data_options.features;
  return {{"source", stored_path(real_path(file), request.folder)},
          {"digest", sha256_of_file(file).substr(0, 16)},
          {"normalised", inputs.embedding && inputs.embedding->name == "features"}};
}

/// Without phrases `run` still has its other half to do, and `describe` has nothing.
bool can_describe(const RunRequest& request, const Inputs& inputs, const Progress& progress) {
  if (!request.describe) return false;
  const DataOptions& options = request.data_options;
  if (inputs.embedding) {
    if (inputs.embedder->encoder().has_text_tower()) return true;
    progress.note(fmt::format("No marks are sought, since {} encodes no phrases.", options.encoder));
    return false;
  }
  const auto cause = options.features.empty()
                         ? "there are no images"
                         : fmt::format("the vectors in {} are not from {}, and there are no images",
                                       options.features, options.encoder);
  if (!request.subclasses)
    throw Error("{}, so no phrase can be scored. fieldmark subclasses works with any vectors", cause);
  progress.note(fmt::format("No marks are sought, since {}.", cause));
  return false;
}

}  // namespace

Json run(const RunRequest& request, const Progress& progress) {
  const Stopwatch stopwatch;
  check(request);
  const DataOptions options = with_model_columns(request.data_options, request.view_options);
  const Words words(request.describe_options);
  Dataset dataset = read_sample(request.data, options, progress);
  keep_only(dataset, request.describe_options.only);
  if (request.describe) check_describable(dataset, request.describe_options);
  check_destination(
      request.folder, dataset,
      {options.features, request.describe_options.phrases, request.describe_options.paper.templates,
       request.view_options.model, request.view_options.references, request.view_options.class_order});

  const Needs needs{request.describe, request.subclasses ? &request.view_options : nullptr};
  const Inputs inputs = load_inputs(std::move(dataset), options, needs, progress);
  const double reading_seconds = stopwatch.seconds();
  const bool describe = can_describe(request, inputs, progress);
  std::vector<std::string> names;
  if (describe) names.emplace_back("describe");
  if (request.subclasses) names.emplace_back("subclasses");
  check_kept_parts(request.folder, names, inputs.dataset);
  std::vector<Part> parts;
  if (describe) {
    parts.push_back(timed(settings_of(options, request.describe_options), reading_seconds, [&] {
      return describe_part(
          inputs, words, describe_classes(inputs, words, request.describe_options, progress, request.folder));
    }));
  }
  if (request.subclasses) {
    parts.push_back(timed(settings_of(options, request.view_options), reading_seconds,
                          [&] { return subclass_part(inputs, words, request.view_options, progress); }));
  }
  if (!options.features.empty()) {
    const Json features = features_json(request, inputs);
    for (Part& part : parts) part.result["features"] = features;
  }
  Json result = save_run(request.folder, inputs, parts, progress);
  if (!describe) result.erase("describe");
  if (!request.subclasses) result.erase("subclasses");
  return result;
}

Path rebuild_report(const Path& folder) {
  const RunReading reading(folder);
  Path file = folder / "report.html";
  write_file(file, render_report(folder));
  return file;
}

}  // namespace fieldmark
