#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/marks/accuracy.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/study/describe/checkpoint.hpp"
#include "fieldmark/study/describe/evaluation.hpp"
#include "fieldmark/study/describe/reasons.hpp"
#include "fieldmark/study/describe/record.hpp"

namespace fieldmark {
namespace {

/// For each mark of each class, how well its contrast tells the class's test images from the others. Many
/// classes share a phrase, which is scored once.
std::vector<std::vector<double>> unseen_separations(const Inputs& inputs, const Description& description) {
  const Classifier& classifier = description.found.classifier;
  std::vector<std::vector<double>> separations(classifier.size());
  std::map<std::vector<float>, std::vector<std::pair<int, int>>> users;
  for (int label = 0; label < std::ssize(classifier); ++label) {
    separations[label].assign(classifier[label].marks.size(), std::numeric_limits<double>::quiet_NaN());
    for (int index = 0; const Mark& mark : classifier[label].marks)
      users[std::vector(mark.contrast.begin(), mark.contrast.end())].emplace_back(label, index++);
  }
  // After a cross-validation the kept marks have seen every image, so no image can vouch for them.
  if (description.plan.cross_validated()) return separations;

  const std::vector<int> labels = take(description.plan.labels, description.judged);
  constexpr std::size_t most_at_once = 64;
  while (!users.empty()) {
    Matrix contrasts(std::min(most_at_once, users.size()), inputs.embedded().cols());
    std::vector<std::vector<std::pair<int, int>>> marks(contrasts.rows());
    for (int row = 0; row < contrasts.rows(); ++row) {
      auto entry = users.extract(users.begin());
      std::ranges::copy(entry.key(), contrasts.row(row).begin());
      marks[row] = std::move(entry.mapped());
    }
    Matrix scores(contrasts.rows(), std::ssize(labels));
    each_batch(scores.cols(), scores.rows(), [&](ExampleBatch batch) {
      const auto rows = std::span(description.judged).subspan(batch.first, batch.count);
      scores.middleCols(batch.first, batch.count) =
          row_products(contrasts, take_rows(inputs.embedded(), rows));
    });
    parallel_for(marks.size(), [&](int row) {
      const auto by_class = class_separations({scores.row(row).data(), labels.size()}, labels,
                                              static_cast<int>(classifier.size()));
      for (const auto& [label, index] : marks[row]) separations[label][index] = by_class[label];
    });
  }
  return separations;
}

/// Turns one class of a description into its entry in result.json.
class FieldGuide {
 public:
  FieldGuide(const Inputs& inputs, const Description& description)
      : inputs_(&inputs),
        description_(&description),
        members_(rows_by_group(description.plan.labels, static_cast<int>(description.plan.names.size()))),
        separations_(unseen_separations(inputs, description)),
        judged_(members_.size()),
        right_(members_.size()) {
    for (const int row : description.judged) {
      const int label = description.plan.labels[row];
      ++judged_[label];
      if (description.predictions[row].label == label) ++right_[label];
    }
  }

  [[nodiscard]] Json entry(int label, const RowVector& centre) const {
    const Vocabulary& vocabulary = description_->vocabulary;
    Json marks = Json::array();
    const std::vector<Mark>& own = description_->found.classifier[label].marks;
    for (int index = 0; index < std::ssize(own); ++index)
      marks.push_back(mark_entry(label, own[index], separations_[label][index]));
    return {{"name", description_->plan.names[label]},
            {"subject", vocabulary.subjects[vocabulary.subject_of_class[label]].name},
            {"images", members_[label].size()},
            {"judged_images", judged_[label]},
            {"right_images", right_[label]},
            {"examples", inputs_->hashes(spread(ranked(label, centre), 6), 6)},
            {"marks", marks}};
  }

 private:
  /// The class's individuals, those nearest to `direction` first.
  [[nodiscard]] Rows ranked(int label, const RowVector& direction) const {
    std::map<int, std::pair<float, int>> by_individual;
    for (const int row : members_[label])
      by_individual.try_emplace(inputs_->individuals[row], -inputs_->embedded().row(row).dot(direction), row);
    std::vector<std::pair<float, int>> order;
    order.reserve(by_individual.size());
    for (const auto& entry : by_individual) order.push_back(entry.second);
    std::ranges::sort(order);
    Rows rows(order.size());
    std::ranges::transform(order, rows.begin(), &std::pair<float, int>::second);
    return rows;
  }

  /// `count` of the rows, evenly from the first half: typical, but not all alike.
  static Rows spread(const Rows& rows, std::size_t count) {
    const std::size_t stride = std::max<std::size_t>(rows.size() / (2 * count), 1);
    Rows chosen;
    for (std::size_t index = 0; index < rows.size(); index += stride) chosen.push_back(rows[index]);
    return chosen;
  }

  [[nodiscard]] Json mark_entry(int label, const Mark& mark, double separation) const {
    Rows rows = ranked(label, mark.contrast);
    const std::size_t shown = std::min<std::size_t>(3, rows.size() / 2);
    Json strongest = inputs_->hashes(rows, shown);
    std::ranges::reverse(rows);
    const auto tested = [&](float share) {
      return description_->options.follows_paper() ? Json() : figure(share);
    };
    Json entry{{"text", mark.text},
               {"slot", mark.slot},
               {"kind", name_of(mark.kind)},
               {"weight", figure(mark.weight)},
               {"support", tested(mark.support)},
               {"support_elsewhere", tested(mark.support_elsewhere)},
               {"separation", figure(separation)},
               {"stability", tested(mark.stability)},
               {"strongest", strongest},
               {"weakest", inputs_->hashes(rows, shown)}};
    if (mark.proposed) entry["source"] = "llm";
    return entry;
  }

  const Inputs* inputs_;
  const Description* description_;
  std::vector<Rows> members_;
  std::vector<std::vector<double>> separations_;
  std::vector<int> judged_;  ///< How many images of each class, as is the next.
  std::vector<int> right_;
};

Json context_json(const Inputs& inputs, const Description& description) {
  Json json = Json::array();
  for (const ContextFinding& finding : description.found.context) {
    json.push_back(
        {{"label", description.plan.names[finding.label]},
         {"slot", finding.slot},
         {"text", finding.text},
         {"text_elsewhere", finding.text_elsewhere},
         {"share", figure(finding.share)},
         {"share_elsewhere", figure(finding.share_elsewhere)},
         {"strength", figure(finding.strength())},
         {"examples", inputs.hashes(take(description.plan.learning, finding.examples), 6)},
         {"counterexamples", inputs.hashes(take(description.plan.learning, finding.counterexamples), 6)}});
  }
  return json;
}

Columns columns(const Description& description) {
  Columns columns;
  for (std::size_t row = 0; row < description.predictions.size(); ++row) {
    columns["split"].emplace_back(to_string(description.plan.splits[row]));
    columns["predicted"].push_back(description.plan.names[description.predictions[row].label]);
    columns["confidence"].push_back(fmt::format("{:.3f}", description.predictions[row].probability));
  }
  return columns;
}

Matrix mark_vectors(const Classifier& classifier, Eigen::Index width) {
  Matrix vectors(0, width);
  for (const MarkedClass& marked : classifier) {
    for (const Mark& mark : marked.marks) append_rows(vectors, mark.vector);
  }
  return vectors;
}

}  // namespace

Part describe_part(const Inputs& inputs, const Words& words, const Description& description) {
  const TrialPlan& plan = description.plan;
  const ClassifierFile file = classifier_file(description.found.classifier, inputs, words, description);
  const FieldGuide guide(inputs, description);
  Json classes = Json::array();
  for (int label = 0; label < std::ssize(plan.names); ++label) {
    classes.push_back(guide.entry(label, file.appearance.centres.row(label)));
  }
  Part part{.name = "describe",
            .result = {{"notes", description_notes(words, description)},
                       {"classes", classes},
                       {"evaluation", evaluate(inputs, description)},
                       {"context", context_json(inputs, description)},
                       {"search", search_json(words, description)},
                       {"history", history_json(description.found.history)},
                       {"seconds", {{"search", figure(description.found.seconds)}}}},
            .columns = columns(description),
            .texts = {{"classifier.json", to_text(file)}},
            .matrices = {{"marks.npy", mark_vectors(file.classes, inputs.embedded().cols())}}};
  if (!description.options.llm.llm.empty()) part.result["llm"] = llm_json(description);
  if (!description.phrases_name.empty()) part.texts[description.phrases_name] = description.phrases_text;
  add_reasons(part.result, inputs, plan, description.found.classifier, description.fold_classifiers);
  return part;
}

}  // namespace fieldmark
