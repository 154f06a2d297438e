#include "fieldmark/study/describe/description.hpp"

#include <algorithm>
#include <utility>

#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/marks/controls.hpp"
#include "fieldmark/marks/evolution.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "fieldmark/study/describe/checkpoint.hpp"
#include "fieldmark/study/describe/llm_access.hpp"

namespace fieldmark {
namespace {

void append(std::vector<int>& list, const std::vector<int>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

std::string phrases_csv(const std::vector<UserPhrase>& phrases) {
  Table table{.columns = {"slot", "phrase", "role"}};
  table.rows.reserve(phrases.size());
  for (const auto& [text, slot, rival] : phrases) table.rows.push_back({slot, text, rival ? "rival" : ""});
  return to_csv(table);
}

/// A name under which `text` replaces nothing else, since the user may have edited an earlier file.
std::string free_name(const Path& folder, const std::string& text) {
  const auto is_taken = [&](const Path& file) {
    return exists(symlink_status(file)) &&
           !(is_regular_file(symlink_status(file)) && read_file(file) == text);
  };
  std::string name = "phrases.csv";
  for (int number = 2; is_taken(folder / name); ++number) name = fmt::format("phrases-{}.csv", number);
  return name;
}

class Describer {
 public:
  Describer(const Inputs& inputs, const Words& words, const DescribeOptions& options,
            const Progress& progress, Path folder)
      : inputs_(&inputs),
        words_(&words),
        progress_(&progress),
        folder_(std::move(folder)),
        llm_(open_llm(options.llm, progress)),
        description_{.options = options, .plan = plan_trials(inputs)},
        checkpoint_(folder_, inputs, words, description_) {}

  Description run() {
    try {
      learn();
      Tally tally(*progress_, "Checking on unseen images", description_.plan.trials.size());
      for (const Trial& trial : description_.plan.trials) {
        judge(trial);
        tally.add(1);
      }
    } catch (const ChatError& failure) {
      if (!checkpoint_.save()) throw;
      throw ChatError("{}. The best classifier so far is in {}", failure.what(), checkpoint_.file().string());
    }
    if (llm_) description_.usage = llm_->usage();
    if (!description_.phrases_text.empty())
      description_.phrases_name = free_name(folder_, description_.phrases_text);
    checkpoint_.discard();
    return std::move(description_);
  }

 private:
  /// The folds of a cross-validation get as many requests as the search that they speak for.
  SearchOutcome search(const Rows& rows, const std::function<void(const Classifier&)>& checkpoint = {}) {
    const TrialPlan& plan = description_.plan;
    const int searches = plan.cross_validated() ? static_cast<int>(plan.trials.size()) + 1 : 1;
    const int requests = std::max(description_.options.llm.llm_budget / searches, 1);
    SearchOutcome outcome = search_rows(*inputs_, plan, rows, *words_, description_.options,
                                        {llm_.get(), requests}, *progress_, checkpoint);
    description_.answers += outcome.answers;
    description_.unusable_answers += outcome.unusable_answers;
    return outcome;
  }

  void learn() {
    const TrialPlan& plan = description_.plan;
    const bool by_paper = description_.options.follows_paper();
    std::function<void(const Classifier&)> keep;
    if (by_paper || llm_) keep = [this](const Classifier& classifier) { checkpoint_.update(classifier); };
    SearchOutcome outcome = search(plan.learning, keep);
    description_.vocabulary = std::move(outcome.vocabulary);
    description_.found = std::move(outcome.found);
    if (!outcome.written.empty()) description_.phrases_text = phrases_csv(outcome.written);
    if (by_paper) {
      const auto [vectors, examples, senses] = plan.lesson(plan.learning, *inputs_);
      description_.found.context = audit_context({examples, vectors}, description_.vocabulary, senses);
    }
    description_.predictions = predict(description_.found.classifier, inputs_->embedded());
  }

  void judge(const Trial& trial) {
    if (description_.plan.cross_validated()) {
      description_.fold_classifiers.push_back(search(trial.learning).found.classifier);
      const auto predictions =
          predict(description_.fold_classifiers.back(), take_rows(inputs_->embedded(), trial.judged));
      for (std::size_t index = 0; index < predictions.size(); ++index)
        description_.predictions[trial.judged[index]] = predictions[index];
    }
    append(description_.judged, trial.judged);
    const auto [vectors, examples, senses] = description_.plan.lesson(trial.learning, *inputs_);
    const ControlClassifier nonsense =
        learn_nonsense(vectors, examples, description_.vocabulary.common_subject(),
                       description_.options.marks, senses.phrases, *progress_);
    append(description_.by_nonsense, classes_by(nonsense, trial.judged));
    append(description_.by_probe,
           classes_by(learn_probe(vectors, examples, inputs_->seed, *progress_), trial.judged));
  }

  [[nodiscard]] std::vector<int> classes_by(const ControlClassifier& control,
                                            std::span<const int> rows) const {
    std::vector<int> classes(rows.size());
    each_batch(std::ssize(rows), std::ssize(description_.plan.names), [&](ExampleBatch batch) {
      const Matrix images = take_rows(inputs_->embedded(), rows.subspan(batch.first, batch.count));
      std::ranges::copy(winners(control(images)), classes.begin() + batch.first);
    });
    return classes;
  }

  const Inputs* inputs_;
  const Words* words_;
  const Progress* progress_;
  Path folder_;
  std::unique_ptr<ChatClient> llm_;
  Description description_;
  SearchCheckpoint checkpoint_;
};

}  // namespace

void check_describable(const Dataset& dataset, const DescribeOptions& options) {
  check_learnable(dataset);
  if (options.follows_paper()) check_evolvable(classes_of(dataset.items).names.size());
}

Description describe_classes(const Inputs& inputs, const Words& words, const DescribeOptions& options,
                             const Progress& progress, const Path& folder) {
  return Describer(inputs, words, options, progress, folder).run();
}

}  // namespace fieldmark
