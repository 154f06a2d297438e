#include "fieldmark/study/description.hpp"

#include "fieldmark/base/tally.hpp"
#include "fieldmark/marks/controls.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

/// Some rows, as the search and the controls take them.
struct Lesson {
  Lesson(const Inputs& inputs, const TrialPlan& plan, const Rows& rows)
      : vectors(take_rows(inputs.embedded(), rows)),
        examples(plan.examples(rows, inputs)),
        senses(inputs.senses(rows)) {}

  Matrix vectors;
  Examples examples;
  Senses senses;
};

void append(std::vector<int>& list, const std::vector<int>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace

Description describe_classes(const Inputs& inputs, const Words& words, const DescribeOptions& options,
                             const Progress& progress) {
  Description description{.plan = plan_trials(inputs)};
  const TrialPlan& plan = description.plan;
  const auto search = [&](const Lesson& lesson, const Vocabulary& vocabulary) {
    return find_marks(lesson.vectors, lesson.examples, vocabulary, lesson.senses,
                      {.marks = options.marks, .strictness = options.strictness, .seed = inputs.seed},
                      progress);
  };
  const Lesson all(inputs, plan, plan.learning);
  description.vocabulary = words.vocabulary(all.vectors, all.examples, all.senses.phrases);
  description.found = search(all, description.vocabulary);
  description.predictions = predict(description.found.classifier, inputs.embedded());

  Tally tally(progress, "Checking on unseen images", plan.trials.size());
  for (const auto& [learning, judged] : plan.trials) {
    const Lesson lesson(inputs, plan, learning);
    const Matrix unseen = take_rows(inputs.embedded(), judged);
    if (plan.cross_validated()) {
      const Vocabulary vocabulary = words.vocabulary(lesson.vectors, lesson.examples, lesson.senses.phrases);
      const auto predictions = predict(search(lesson, vocabulary).classifier, unseen);
      for (std::size_t index = 0; index < judged.size(); ++index)
        description.predictions[judged[index]] = predictions[index];
    }
    append(description.judged, judged);
    append(description.by_nonsense, winners(nonsense_logits(lesson.vectors, lesson.examples, unseen,
                                                            description.vocabulary.common_subject(),
                                                            options.marks, lesson.senses.phrases)));
    append(description.by_probe, winners(probe_logits(lesson.vectors, lesson.examples, unseen, inputs.seed)));
    tally.add(1);
  }
  return description;
}

}  // namespace fieldmark
