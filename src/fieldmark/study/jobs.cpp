#include "fieldmark/study/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/report/report.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/description.hpp"
#include "fieldmark/study/sample.hpp"
#include "fieldmark/study/saving.hpp"
#include "fieldmark/study/subclass_part.hpp"

namespace fieldmark {
namespace {

/// The classes that `--only` lists. A comma parts two names unless it belongs to the name of a class.
std::set<std::string> listed_classes(const std::vector<std::string>& lists,
                                     const std::vector<std::string>& names) {
  std::set<std::string> listed;
  for (std::string_view rest : lists) {
    for (std::size_t end = rest.size(); !rest.empty();) {
      const std::string_view name = rest.substr(0, end);
      auto found = std::ranges::find(names, name);
      if (found == names.end()) found = std::ranges::find(names, folded(name), folded);
      if (found != names.end()) {
        listed.insert(*found);
        rest.remove_prefix(std::min(end + 1, rest.size()));
        end = rest.size();
      } else if (end = name.rfind(','); end == std::string_view::npos) {
        throw UsageError("--only names \"{}\", which is not a class. The classes are {}{}", name,
                         fmt::join(std::span(names).first(std::min<std::size_t>(names.size(), 30)), ", "),
                         names.size() > 30 ? ", ..." : "");
      }
    }
  }
  return listed;
}

void keep_only(Dataset& dataset, const std::vector<std::string>& lists) {
  if (lists.empty()) return;
  const auto listed = listed_classes(lists, classes_of(dataset.items).names);
  if (listed.size() < 2) throw UsageError("--only needs two classes or more, as in --only A,B");
  std::erase_if(dataset.items, [&](const Item& item) { return !listed.contains(item.label); });
}

template <typename... Options>
Json settings(const Options&... options) {
  Json json;
  (Options::fields(options,
                   [&](const char* name, const auto& value, auto&&... /*help*/) { json[name] = value; }),
   ...);
  return json;
}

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
  if (!request.data_options.features.empty() && request.view_options.view != ViewOptions().view) {
    throw UsageError("--features and --view {} both say what to look in; give one of them",
                     request.view_options.view);
  }
}

/// Without phrases `run` still has its other half to do, and `describe` has nothing.
bool can_describe(const RunRequest& request, const Inputs& inputs, const Progress& progress) {
  if (!request.describe || inputs.embedding) return request.describe;
  const auto cause = fmt::format("the vectors in {} are not from {}, and there are no images",
                                 request.data_options.features, request.data_options.encoder);
  if (!request.subclasses)
    throw Error("{}, so no phrase can be scored. fieldmark subclasses works with any vectors", cause);
  progress.note(fmt::format("No marks are sought, since {}.", cause));
  return false;
}

}  // namespace

Json run(const RunRequest& request, const Progress& progress) {
  const Stopwatch stopwatch;
  check(request);
  const DataOptions& options = request.data_options;
  const Words words(request.describe_options);
  Dataset dataset = read_sample(request.data, options, progress);
  keep_only(dataset, request.describe_options.only);
  if (request.describe) check_learnable(dataset);
  check_destination(request.folder, dataset, {options.features, request.describe_options.phrases});

  const Needs needs{request.describe, request.subclasses ? request.view_options.view : ""};
  const Inputs inputs = load_inputs(std::move(dataset), options, needs, progress);
  const double reading_seconds = stopwatch.seconds();
  const bool describe = can_describe(request, inputs, progress);
  if (!describe) check_kept_part(request.folder, "describe", inputs.dataset);
  if (!request.subclasses) check_kept_part(request.folder, "subclasses", inputs.dataset);
  std::vector<Part> parts;
  if (describe) {
    parts.push_back(timed(settings(options, request.describe_options), reading_seconds, [&] {
      return describe_part(inputs, words,
                           describe_classes(inputs, words, request.describe_options, progress));
    }));
  }
  if (request.subclasses) {
    parts.push_back(timed(settings(options, request.view_options), reading_seconds,
                          [&] { return subclass_part(inputs, words, progress); }));
  }
  Json result = save_run(request.folder, inputs, parts, progress);
  if (!describe) result.erase("describe");
  if (!request.subclasses) result.erase("subclasses");
  return result;
}

Path rebuild_report(const Path& folder) {
  Path file = folder / "report.html";
  Json result = read_finished_result(folder);
  write_file(file, render_report(std::move(result), read_thumbnails(folder)));
  return file;
}

}  // namespace fieldmark
