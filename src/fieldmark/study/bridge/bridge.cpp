#include "fieldmark/study/bridge/bridge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/bridge/scores.hpp"
#include "fieldmark/study/bridge/trial.hpp"
#include "fieldmark/study/inputs/individuals.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/models/session.hpp"
#include "fieldmark/study/saving.hpp"
#include "fieldmark/study/settings.hpp"

namespace fieldmark {
namespace {

constexpr const char* ledger_name = "bridge.json";
constexpr const char* catch_all_note =
    "With three classes, each merged model has two, and may learn only the "
    "other one and treat the merged class "
    "as \"anything else\". Its explanations would then say little about that "
    "class.";

void check_classes(const Classes& classes, const Path& data) {
  if (classes.names.size() >= 3) return;
  throw Error(
      "{} has {}, and merging would leave a model nothing to tell "
      "apart; bridge needs three or more",
      data.string(), classes.names.size() == 2 ? "two classes" : "one class");
}

/// The held-out rows, as in the paper, unless they are so few that `subclasses`
/// would see much more in all rows.
Rows clustered_rows(const Inputs& inputs, const Rows& held_out) {
  constexpr std::size_t enough = 200;

  const auto classes =
      rows_by_group(take(inputs.classes.labels, held_out), static_cast<int>(inputs.classes.names.size()));
  const bool are_enough =
      std::ranges::all_of(classes, [](const Rows& rows) { return rows.size() >= enough; });
  return are_enough ? held_out : all_rows(inputs.dataset.items.size());
}

/// Copies are sought only among the rows that are clustered.
std::vector<int> individuals_of(const BridgeStudy& study, const std::string& column) {
  const Dataset& dataset = study.inputs->dataset;
  const std::vector<int> given = named_individuals(dataset, column);
  const std::vector<int> joined = joined_individuals(study.pixels.vectors, take(dataset.items, study.rows),
                                                     given.empty() ? given : take(given, study.rows));
  std::vector<int> individuals = all_rows(dataset.items.size());
  std::map<int, int> first_rows;
  for (std::size_t index = 0; index < joined.size(); ++index)
    individuals[study.rows[index]] = first_rows.try_emplace(joined[index], study.rows[index]).first->second;
  return individuals;
}

/// Of all that decides a pair's scores, but for eps, which each entry holds. Files count by their content.
std::string study_key(const BridgeStudy& study, const BridgeRequest& request) {
  Json settings = settings_of(request.data_options, request.options);
  for (const char* name : {"pairs", "recipes", "eps", "model", "features"}) settings.erase(name);
  std::string text = FIELDMARK_VERSION + to_text(settings);
  for (const Item& item : study.inputs->dataset.items)
    fmt::format_to(std::back_inserter(text), "{}{}{}\n", item.hash, to_string(item.split), item.label);
  const MatrixView values = study.pixels.vectors;
  return sha256(text + sha256({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)}));
}

/// The scores so far, which are saved as they come.
class Ledger {
 public:
  Ledger(Path folder, std::string key, const Progress& progress)
      : folder_(std::move(folder)), key_(std::move(key)) {
    const Path file = folder_ / ledger_name;
    if (!exists(file)) return;
    read_json(file, [&](const Json& json) {
      check_format(json, file);
      if (json.at("key") != key_)
        return progress.note(
            "The pairs in this folder are from other data or "
            "settings, and are replaced.");
      for (const Json& entry : json.at("pairs")) entries_[name_of(entry)] = entry;
    });
  }

  [[nodiscard]] std::vector<BridgeRecipe> missing(const std::string& first, const std::string& second,
                                                  std::vector<BridgeRecipe> recipes, double eps) const {
    std::erase_if(recipes, [&](const BridgeRecipe& recipe) {
      const auto entry = entries_.find({first, second, recipe.name});
      return entry != entries_.end() && entry->second.at("eps") == recipe.eps(eps);
    });
    return recipes;
  }

  void add(const Json& entries) {
    const std::scoped_lock lock(mutex_);
    for (const Json& entry : entries) entries_[name_of(entry)] = entry;
    is_saved_ = false;
    // Each save writes all, so a long study would else spend most of its time on that.
    constexpr double work_per_save = 20;
    if (since_saving_.seconds() >= work_per_save * saving_seconds_) save();
  }

  /// Not while another thread may add.
  void save() {
    if (std::exchange(is_saved_, true)) return;
    const Stopwatch stopwatch;
    const Json all = pairs();
    RunUpdate update(folder_);
    write_file(update.stage(ledger_name),
               to_text(Json{{"format", format_version}, {"key", key_}, {"pairs", all}}));
    write_file(update.stage("pairs.csv"), pairs_csv(all));
    update.commit();
    saving_seconds_ = stopwatch.seconds();
    since_saving_ = {};
  }

  [[nodiscard]] Json pairs() const {
    Json pairs = Json::array();
    for (const auto& [name, entry] : entries_) pairs.push_back(entry);
    return pairs;
  }

 private:
  using Name = std::tuple<std::string, std::string, std::string>;

  static Name name_of(const Json& entry) { return {entry.at("a"), entry.at("b"), entry.at("recipe")}; }

  Path folder_;
  std::string key_;
  std::map<Name, Json> entries_;
  std::mutex mutex_;
  bool is_saved_ = true;
  double saving_seconds_ = 0;
  Stopwatch since_saving_;
};

void try_pairs(const BridgeStudy& study, const BridgeOptions& options, Ledger& ledger,
               const Progress& progress) {
  const auto& names = study.inputs->classes.names;
  const std::vector<BridgeRecipe> recipes = recipes_named(options.recipes);
  const std::vector<ClassPair> pairs = pairs_named(options.pairs, names);
  std::vector<std::pair<ClassPair, std::vector<BridgeRecipe>>> tasks;
  for (const ClassPair& pair : pairs) {
    if (auto missing = ledger.missing(names[pair.first], names[pair.second], recipes, options.eps);
        !missing.empty())
      tasks.emplace_back(pair, std::move(missing));
  }
  if (tasks.size() < pairs.size())
    progress.note(
        fmt::format("{} of the {} pairs are already done.", pairs.size() - tasks.size(), pairs.size()));
  Tally tally(progress, "Bridging pairs", tasks.size());
  // One pair to a thread at a time: a thread that waits inside a pair must not
  // start another, or memory piles up.
  const std::size_t batch = thread_count();
  try {
    for (std::size_t first = 0; first < tasks.size(); first += batch) {
      parallel_for(std::min(batch, tasks.size() - first), [&](int index) {
        ledger.add(try_pair(study, tasks[first + index].first, tasks[first + index].second));
        tally.add(1);
      });
    }
  } catch (...) {
    ledger.save();
    throw;
  }
  ledger.save();
}

Part bridge_part(const Inputs& inputs, const Json& pairs) {
  const auto& names = inputs.classes.names;
  Json examples = Json::array();
  for (const Rows& rows : rows_by_group(inputs.classes.labels, static_cast<int>(names.size())))
    examples.push_back(inputs.hashes(inputs.in_hash_order(rows), 4));
  std::vector<std::string> notes = detection_notes(pairs);
  if (names.size() == 3) notes.emplace_back(catch_all_note);
  return {.name = "bridge",
          .result = {{"classes", names},
                     {"examples", examples},
                     {"recipes", recipe_totals(pairs)},
                     {"pairs", pairs},
                     {"notes", notes}},
          .texts = {{"pairs.csv", pairs_csv(pairs)}}};
}

void check_options(const BridgeOptions& options) {
  options.check();
  if (!std::isfinite(options.eps) || options.eps < 0)
    throw UsageError("--eps is {}, but must be a positive number", options.eps);
  if (!options.model.empty() && !options.references.empty())
    throw UsageError(
        "bridge explains a model that it trains on --model's features, so --references cannot go with "
        "--model");
  recipes_named(options.recipes);
}

}  // namespace

Json bridge(BridgeRequest request, const Progress& progress) {
  const Stopwatch stopwatch;
  check_options(request.options);
  request.data_options = with_model_columns(request.data_options, request.options);
  Inputs inputs{.dataset = read_sample(request.data, request.data_options, progress),
                .seed = request.data_options.seed};
  const Classes given = classes_of(inputs.dataset.items);
  check_classes(given, request.data.path);
  pairs_named(request.options.pairs, given.names);
  check_destination(request.folder, inputs.dataset,
                    {request.data_options.features, request.options.model, request.options.references});
  if (given.names.size() == 3) progress.note(catch_all_note);

  const TrainingGround ground(inputs.dataset, request.options, request.data_options, progress);
  inputs.dataset.items = ground.items();
  report_skipped(inputs.dataset, progress);
  inputs.classes = classes_of(inputs.dataset.items);
  check_classes(inputs.classes, request.data.path);
  check_kept_parts(request.folder, {"bridge"}, inputs.dataset);
  BridgeStudy study{.inputs = &inputs,
                    .ground = &ground,
                    .rows = clustered_rows(inputs, ground.held_out()),
                    .eps = request.options.eps};
  study.pixels = {"pixels", ground.inputs(study.rows)};
  if (inputs.dataset.features) {
    Matrix columns = std::move(study.pixels.vectors).release();
    standardise(columns);
    study.pixels.vectors = std::move(columns);
  }
  inputs.individuals = individuals_of(study, request.data_options.individual);
  const double reading_seconds = stopwatch.seconds();

  Ledger ledger(request.folder, study_key(study, request), progress);
  try_pairs(study, request.options, ledger, progress);
  Part part = bridge_part(inputs, ledger.pairs());
  part.result["clustered_images"] = study.rows.size();
  part.result["seconds"] = {{"images", figure(reading_seconds)},
                            {"search", figure(stopwatch.seconds() - reading_seconds)},
                            {"total", figure(stopwatch.seconds())}};
  part.result["settings"] = settings_of(request.data_options, request.options);
  return save_run(request.folder, inputs, {part}, progress);
}

}  // namespace fieldmark
