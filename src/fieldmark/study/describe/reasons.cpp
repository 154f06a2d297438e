#include "fieldmark/study/describe/reasons.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fieldmark/store/format.hpp"

namespace fieldmark {
namespace {

// These bound what a run of many classes adds to its report.
constexpr std::size_t most_explained = 2500;
constexpr std::size_t most_reasons = 6;
constexpr std::size_t most_compared_classes = 250;
constexpr std::size_t most_compared_images = 100;

/// An image that the result names, under its label.
struct Wanted {
  double cost;
  std::string hash;
  std::string label;
};

/// Those of the commonest mistakes first.
std::vector<Wanted> wanted_images(const Json& result) {
  std::vector<Wanted> wanted;
  const auto add = [&](const Json& hashes, const Json& label, double step) {
    for (int place = 0; const Json& hash : hashes)
      wanted.push_back({++place * step, hash.get<std::string>(), label.get<std::string>()});
  };
  for (const Json& cell : result.at("evaluation").at("confusion")) {
    const bool is_right = cell.at("label") == cell.at("predicted");
    add(cell.at("examples"), cell.at("label"), is_right ? 1 : 1 / cell.at("images").get<double>());
  }
  for (const Json& entry : result.at("classes")) add(entry.at("examples"), entry.at("name"), 1);
  std::ranges::stable_sort(wanted, {}, &Wanted::cost);
  wanted.resize(std::min(wanted.size(), most_explained));
  return wanted;
}

/// The marks that weigh most, for the class or against it, in the choice between it and `rival`.
Json contest_json(Prediction prediction, int rival, const Classifier& classifier, const RowVector& image,
                  const TrialPlan& plan) {
  prediction.runner_up = rival;
  std::vector<Reason> reasons = reasons_for(prediction, classifier, image);
  std::ranges::stable_sort(reasons, std::greater(),
                           [](const Reason& reason) { return std::abs(reason.contribution); });
  reasons.resize(std::min(reasons.size(), most_reasons));
  std::ranges::stable_sort(reasons, std::greater(), &Reason::contribution);
  Json marks = Json::array();
  for (const auto& [text, present, contribution] : reasons)
    marks.push_back({{"text", text}, {"present", present}, {"contribution", figure(contribution)}});
  const Matrix scores = class_scores({classifier[prediction.label], classifier[rival]}, image);
  return {{"name", plan.names[rival]}, {"lead", figure(scores(0, 0) - scores(1, 0))}, {"marks", marks}};
}

Json explanation_json(int row, bool is_tested, const Classifier& classifier, const Inputs& inputs,
                      const TrialPlan& plan, const Prediction& prediction) {
  const RowVector image = inputs.embedded().row(row);
  const int label = plan.labels[row];
  Json rivals = Json::array({contest_json(prediction, prediction.runner_up, classifier, image, plan)});
  if (label != prediction.label && label != prediction.runner_up)
    rivals.push_back(contest_json(prediction, label, classifier, image, plan));
  return {{"hash", inputs.dataset.items[row].hash},
          {"label", plan.names[label]},
          {"tested", is_tested},
          {"predicted", plan.names[prediction.label]},
          {"probability", figure(prediction.probability)},
          {"runner_up_probability", figure(prediction.runner_up_probability)},
          {"rivals", rivals}};
}

/// The wanted rows, by the trial that judged them. Those that none judged come last.
std::vector<Rows> wanted_rows(const Json& result, const Inputs& inputs, const TrialPlan& plan) {
  const int trials = static_cast<int>(plan.trials.size());
  std::vector<int> trial_of(plan.labels.size(), trials);
  for (int trial = 0; trial < trials; ++trial) {
    for (const int row : plan.trials[trial].judged) trial_of[row] = trial;
  }
  std::map<std::pair<std::string_view, std::string_view>, int> rows;
  for (int row = 0; row < std::ssize(plan.labels); ++row) {
    const Item& item = inputs.dataset.items[row];
    int& chosen = rows.try_emplace({item.hash, item.label}, row).first->second;
    if (trial_of[row] < trial_of[chosen]) chosen = row;  // Of two copies, the one that was tested.
  }
  std::vector<Rows> by_trial(trials + 1);
  for (const Wanted& image : wanted_images(result)) {
    if (auto found = rows.extract({image.hash, image.label}))
      by_trial[trial_of[found.mapped()]].push_back(found.mapped());
  }
  return by_trial;
}

Json reasons_json(const Json& result, const Inputs& inputs, const TrialPlan& plan, const Classifier& kept,
                  std::span<const Classifier> folds) {
  Json json = Json::array();
  const std::vector<Rows> by_trial = wanted_rows(result, inputs, plan);
  for (std::size_t trial = 0; trial < by_trial.size(); ++trial) {
    const Rows& rows = by_trial[trial];
    if (rows.empty()) continue;
    const bool is_tested = trial < plan.trials.size();
    const Classifier& classifier = is_tested && plan.cross_validated() ? folds[trial] : kept;
    const auto predictions = predict(classifier, take_rows(inputs.embedded(), rows));
    for (std::size_t index = 0; index < rows.size(); ++index)
      json.push_back(explanation_json(rows[index], is_tested, classifier, inputs, plan, predictions[index]));
  }
  return json;
}

/// For each class, the chance in percent that an image of `label` scores above one of that class.
std::vector<int> separations(std::span<const float> scores, const std::vector<Rows>& members, int label) {
  std::vector<float> own;
  own.reserve(members[label].size());
  for (const int row : members[label]) own.push_back(scores[row]);
  std::ranges::sort(own);
  std::vector<int> percents;
  percents.reserve(members.size());
  for (const Rows& rivals : members) {
    std::ptrdiff_t half_wins = 0;  // A tie is half a win.
    for (const int row : rivals) {
      const auto equal = std::ranges::equal_range(own, scores[row]);
      half_wins += 2 * (own.end() - equal.end()) + std::ssize(equal);
    }
    const auto pairs = static_cast<double>(own.size() * rivals.size());
    percents.push_back(
        pairs > 0 ? static_cast<int>(std::lround(50.0 * static_cast<double>(half_wins) / pairs)) : 50);
  }
  return percents;
}

/// From the images that were learned from, so that test images never rank a mark.
void add_separations(Json& classes, const Inputs& inputs, const TrialPlan& plan, const Classifier& kept) {
  Rows sample;
  std::vector<Rows> members(kept.size());  // Into `sample`.
  for (const int row : inputs.in_hash_order(plan.learning)) {
    Rows& own = members[plan.labels[row]];
    if (own.size() == most_compared_images) continue;
    own.push_back(static_cast<int>(sample.size()));
    sample.push_back(row);
  }
  const Matrix images = take_rows(inputs.embedded(), sample);
  for (int label = 0; label < std::ssize(kept); ++label) {
    const std::vector<Mark>& marks = kept[label].marks;
    if (marks.empty()) continue;
    Matrix contrasts(std::ssize(marks), images.cols());
    for (int index = 0; index < contrasts.rows(); ++index) contrasts.row(index) = marks[index].contrast;
    const Matrix scores = row_products(contrasts, images);
    for (int index = 0; index < contrasts.rows(); ++index) {
      classes[label]["marks"][index]["against"] =
          separations({scores.row(index).data(), sample.size()}, members, label);
    }
  }
}

}  // namespace

void add_reasons(Json& result, const Inputs& inputs, const TrialPlan& plan, const Classifier& kept,
                 std::span<const Classifier> folds) {
  Json reasons = reasons_json(result, inputs, plan, kept, folds);
  result["reasons"] = std::move(reasons);
  if (kept.size() <= most_compared_classes) add_separations(result["classes"], inputs, plan, kept);
}

}  // namespace fieldmark
