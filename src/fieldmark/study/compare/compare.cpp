#include "fieldmark/study/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/marks/accuracy.hpp"
#include "fieldmark/marks/token_search.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/compare/runner.hpp"
#include "fieldmark/study/describe/evaluation.hpp"
#include "fieldmark/study/describe/llm_access.hpp"
#include "fieldmark/study/inputs/class_lists.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/loading.hpp"
#include "fieldmark/study/saving.hpp"
#include "fieldmark/study/settings.hpp"

namespace fieldmark {
namespace {

/// Ours always runs, since every row is measured against it.
std::vector<ComparedMethod> chosen_methods(const std::vector<std::string>& lists) {
  std::vector<ComparedMethod> methods(compared_methods.begin(), compared_methods.end());
  if (lists.empty()) return methods;
  std::vector<std::string> keys(methods.size());
  std::ranges::transform(methods, keys.begin(), &ComparedMethod::key);
  std::set<std::string> chosen{"ours"};
  std::istringstream list(fmt::to_string(fmt::join(lists, ",")));
  for (std::string key; std::getline(list, key, ',');) {
    if (std::ranges::count(keys, tidy_spaces(key)) == 0)
      throw UsageError("--rows names \"{}\", which is not a row. The rows are {}", key,
                       fmt::join(keys, ", "));
    chosen.insert(tidy_spaces(key));
  }
  std::erase_if(methods, [&](const ComparedMethod& method) { return !chosen.contains(method.key); });
  return methods;
}

PromptTemplates templates_named(const std::string& name) {
  DescribeOptions options{.search = "paper"};
  options.paper.templates = name;
  return Words(options).templates();
}

/// The paper's options are in order here, though they are not beside the default search.
DescribeOptions checked(DescribeOptions options) {
  options.search = "paper";
  options.check();
  return options;
}

Json phrases_json(const ComparedRow& row, const TrialPlan& plan) {
  Json json = Json::array();
  for (std::size_t label = 0; label < row.phrases.size(); ++label)
    json.push_back({{"label", plan.names[label]}, {"texts", row.phrases[label]}});
  return json;
}

Json row_json(const ComparedRow& row, const Accuracy& accuracy, const TrialPlan& plan) {
  Json json{{"method", row.method.key},
            {"title", row.method.title},
            {"templates", row.templates ? Json(*row.templates) : Json()},
            {"uses_class_names", row.method.uses_class_names},
            {"ran", row.reason.empty()}};
  if (!row.reason.empty()) {
    json["reason"] = row.reason;
    return json;
  }
  const auto judged = static_cast<double>(row.predicted.size());
  json.update({{"mutator", row.mutator},
               {"model", row.model},
               {"accuracy", estimate_json(accuracy.plain)},
               {"balanced_accuracy", estimate_json(accuracy.balanced)},
               {"ours_minus_row", estimate_json(accuracy.shortfall)},
               {"margin",
                {{"score", figure(row.score_leads / judged)},
                 {"unit", row.method.is_plain_mean ? "cosine" : "logit"},
                 {"probability", figure(row.probability_leads / judged)}}},
               {"seconds", figure(row.seconds)},
               {"requests", row.requests},
               {"phrases", phrases_json(row, plan)}});
  return json;
}

Json table_json(const std::vector<ComparedRow>& rows, const Inputs& inputs, const TrialPlan& plan) {
  Rows judged_rows;
  for (const Trial& trial : plan.trials)
    judged_rows.insert(judged_rows.end(), trial.judged.begin(), trial.judged.end());
  const Examples judged = plan.examples(judged_rows, inputs);
  const auto is_ours = [](const ComparedRow& row) { return row.method.kind == ComparedKind::ours; };
  std::vector<std::vector<int>> predictions{std::ranges::find_if(rows, is_ours)->predicted};
  for (const ComparedRow& row : rows) {
    if (row.reason.empty()) predictions.push_back(row.predicted);
  }
  const std::vector<Accuracy> accuracies = measure_accuracy(predictions, judged, inputs.seed);
  Json table = Json::array();
  for (std::size_t next = 1; const ComparedRow& row : rows)
    table.push_back(row_json(row, row.reason.empty() ? accuracies[next++] : Accuracy(), plan));
  return {{"method", plan.cross_validated() ? "cross-validated" : "held-out"},
          {"training_images", plan.learning.size()},
          {"judged_images", judged_rows.size()},
          {"chance", figure(chance_accuracy(judged))},
          {"rows", table}};
}

Json comparison(const CompareRequest& request, const CompareSources& sources, const Inputs& inputs,
                const TrialPlan& plan, const Progress& progress) {
  CompareRunner runner(request, sources, inputs, plan, progress);
  std::vector<ComparedRow> rows;
  Tally tally(progress, "Comparing methods", sources.methods.size());
  for (const ComparedMethod& method : sources.methods) {
    std::ranges::move(runner.run(method), std::back_inserter(rows));
    tally.add(1);
  }
  Json result = table_json(rows, inputs, plan);
  result["encoder"] = inputs.embedder->identity().name;
  result["notes"] = runner.notes();
  if (!plan.left_out.empty()) {
    result["notes"].push_back(fmt::format("Left out, since a class needs {} different training images: {}.",
                                          fewest_to_learn, fmt::join(plan.left_out, ", ")));
  }
  if (sources.llm) result["llm"] = usage_json(sources.llm->usage());
  return result;
}

/// Where the run has a `describe` part, the column is that part's, as it goes with its predictions.
Columns split_column(const TrialPlan& plan, const Path& folder) {
  Columns columns;
  if (exists(folder / "result.json") && read_result(folder).contains("describe")) return columns;
  columns["predicted"] = {};  // The split is kept or replaced together with this column.
  for (const Split split : plan.splits) columns["split"].emplace_back(to_string(split));
  return columns;
}

/// What depends on the classes that are large enough to learn.
void check_against_classes(const CompareOptions& options, const DescriptionFile& file,
                           const Dataset& dataset) {
  const Classes classes = classes_of(dataset.items);
  const auto members = rows_by_group(classes.labels, static_cast<int>(classes.names.size()));
  Rows learnable = all_rows(members.size());
  std::erase_if(learnable, [&](int label) { return std::ssize(members[label]) < fewest_to_learn; });
  std::ignore = file.descriptions(take(classes.names, learnable));
  if (const auto needed = fewest_token_steps * std::ssize(learnable);
      options.token_passes > 0 && options.token_passes < needed) {
    throw UsageError("--token-passes is {}, but the search needs at least {} for {} classes",
                     options.token_passes, needed, learnable.size());
  }
}

}  // namespace

void CompareOptions::check() const {
  constexpr int length_limit = 16;
  constexpr int pass_limit = 1'000'000;
  if (token_length < 1 || token_length > length_limit)
    throw UsageError("--token-length is {}, but must be from 1 to {}", token_length, length_limit);
  if (token_passes < 0 || token_passes > pass_limit)
    throw UsageError("--token-passes is {}, but must be from 0 to {}", token_passes, pass_limit);
}

CompareSources::CompareSources(const CompareRequest& request, const Progress& progress)
    : methods(chosen_methods(request.options.rows)),
      words(checked(request.describe_options)),
      templates(templates_named(request.options.templates)),
      descriptions(request.options.descriptions),
      llm(open_llm(request.describe_options.llm, progress)) {}

Json compare(const CompareRequest& request, const Progress& progress) {
  const Stopwatch stopwatch;
  request.options.check();
  const CompareSources sources(request, progress);
  const DataOptions& options = request.data_options;
  Dataset dataset = read_sample(request.data, options, progress);
  keep_only(dataset, request.describe_options.only);
  check_learnable(dataset);
  check_against_classes(request.options, sources.descriptions, dataset);
  check_destination(request.folder, dataset,
                    {options.features, request.describe_options.phrases, request.options.descriptions,
                     request.options.templates});

  const Inputs inputs = load_inputs(std::move(dataset), options, {.embedding = true}, progress);
  if (!inputs.embedding) {
    throw Error("{} has no images, and no --features from {}, so no phrase can be scored",
                request.data.path.string(), options.encoder);
  }
  check_kept_parts(request.folder, {"compare"}, inputs.dataset);
  const double reading_seconds = stopwatch.seconds();
  const TrialPlan plan = plan_trials(inputs);
  Json result = comparison(request, sources, inputs, plan, progress);
  result["seconds"] = {{"images", figure(reading_seconds)}, {"total", figure(stopwatch.seconds())}};
  result["settings"] = settings_of(options, request.describe_options);
  for (const std::string_view name : CompareRequest::set_by_rows())
    result["settings"].erase(std::string(name));
  result["settings"].update(settings_of(request.options));
  const Part part{.name = "compare",
                  .result = result,
                  .columns = split_column(plan, request.folder),
                  .needs_views = false};
  return save_run(request.folder, inputs, {part}, progress).at("compare");
}

}  // namespace fieldmark
