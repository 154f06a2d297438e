#include "fieldmark/study/describe/evaluation.hpp"

#include <map>

#include "fieldmark/store/format.hpp"

namespace fieldmark {
namespace {

Json control_json(const Accuracy& accuracy) {
  return {{"accuracy", estimate_json(accuracy.plain)},
          {"balanced_accuracy", estimate_json(accuracy.balanced)},
          {"marks_minus_control", estimate_json(accuracy.shortfall)}};
}

/// The cells of the confusion matrix that are not zero. Those of mistakes name some of their images.
Json confusion_json(const Inputs& inputs, const Description& description) {
  std::map<std::pair<int, int>, Rows> cells;
  for (const int row : description.judged)
    cells[{description.plan.labels[row], description.predictions[row].label}].push_back(row);
  Json json = Json::array();
  for (const auto& [cell, rows] : cells) {
    json.push_back(
        {{"label", description.plan.names[cell.first]},
         {"predicted", description.plan.names[cell.second]},
         {"images", rows.size()},
         {"examples", inputs.hashes(inputs.in_hash_order(rows), cell.first == cell.second ? 4 : 12)}});
  }
  return json;
}

Json margin_json(const Description& description) {
  double score = 0;
  double probability = 0;
  for (const Prediction& prediction : take(description.predictions, description.judged)) {
    score += prediction.lead;
    probability += prediction.probability - prediction.runner_up_probability;
  }
  const auto count = static_cast<double>(description.judged.size());
  return {{"score", figure(score / count)}, {"probability", figure(probability / count)}};
}

std::vector<std::string> warnings(const Accuracy& marks, const Accuracy& probe, double chance) {
  constexpr double well_short = 0.1;
  if (marks.balanced.low <= chance && probe.balanced.low <= chance) {
    return {
        "Nothing beats chance on these images: neither the marks nor a classifier free of words (a linear "
        "probe) tells the classes apart. Do not rely on the marks."};
  }
  if (marks.balanced.low <= chance) {
    return {fmt::format(
        "The marks do not beat chance, though a classifier free of words (a linear probe) gets {:.0f}%: the "
        "classes differ in ways that these phrases do not name. Try --subject or --phrases.",
        100 * probe.plain.value)};
  }
  if (-probe.shortfall.value >= well_short && probe.shortfall.high < 0) {
    return {fmt::format(
        "Words fall well short here: a classifier free of words (a linear probe) gets {:.0f}%, against "
        "{:.0f}% for the marks. Much of what sets the classes apart is not in these phrases.",
        100 * probe.plain.value, 100 * marks.plain.value)};
  }
  return {};
}

}  // namespace

Json estimate_json(const Estimate& estimate) {
  return {{"value", figure(estimate.value)}, {"low", figure(estimate.low)}, {"high", figure(estimate.high)}};
}

double chance_accuracy(const Examples& judged) {
  const auto classes = std::ranges::count_if(judged.class_sizes, [](int size) { return size > 0; });
  return 1 / static_cast<double>(classes > 1 ? classes : judged.class_count);
}

Json evaluate(const Inputs& inputs, const Description& description) {
  const TrialPlan& plan = description.plan;
  const Examples judged = plan.examples(description.judged, inputs);
  std::vector<int> by_marks;
  by_marks.reserve(description.judged.size());
  for (const int row : description.judged) by_marks.push_back(description.predictions[row].label);
  const auto accuracies =
      measure_accuracy({by_marks, description.by_nonsense, description.by_probe}, judged, inputs.seed);
  const double chance = chance_accuracy(judged);
  return {{"method", plan.cross_validated() ? "cross-validated" : "held-out"},
          {"training_images", plan.learning.size()},
          {"judged_images", description.judged.size()},
          {"accuracy", estimate_json(accuracies[0].plain)},
          {"balanced_accuracy", estimate_json(accuracies[0].balanced)},
          {"chance", figure(chance)},
          {"margin", margin_json(description)},
          {"controls", {{"nonsense", control_json(accuracies[1])}, {"probe", control_json(accuracies[2])}}},
          {"warnings", warnings(accuracies[0], accuracies[2], chance)},
          {"confusion", confusion_json(inputs, description)}};
}

}  // namespace fieldmark
