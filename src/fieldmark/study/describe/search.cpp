#include "fieldmark/study/describe/search.hpp"

#include <memory>
#include <utility>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/marks/evolution.hpp"
#include "fieldmark/marks/mutators.hpp"
#include "fieldmark/marks/proposals.hpp"
#include "fieldmark/marks/search.hpp"
#include "fieldmark/study/describe/paper_negatives.hpp"

namespace fieldmark {
namespace {

Adviser adviser_for(const LlmShare& llm) {
  return Adviser([llm, before = llm.client->usage()](std::span<const ChatQuestion> questions, double share) {
    return llm.client->ask(
        questions, static_cast<int>(share * llm.requests) - llm.client->usage().since(before).spent());
  });
}

/// The language model's slots take the place of the general ones, unless they are too few to stand alone.
void adopt_slots(Subject& subject, const std::vector<UserPhrase>& written) {
  constexpr std::size_t enough = 8;
  std::vector<Slot> slots = slots_from(written, true);
  if (slots.size() >= enough) subject.slots.clear();
  for (Slot& slot : slots) subject.slots.emplace_back(std::move(slot)).proposed = true;
}

/// The search starts from the phrases of every subject, and the lexicon mutator knows those of these images.
/// The user's phrases replace both.
EvolutionSetting paper_setting(const Words& words, const Vocabulary& vocabulary, Adviser* adviser,
                               int mutants) {
  std::vector<Subject> known = vocabulary.subjects;
  std::vector<Subject> all = vocabulary.fixed ? known : words.lexicon().subjects;
  if (!vocabulary.fixed) {
    known.push_back(words.lexicon().general);
    all.push_back(words.lexicon().general);
  }
  return {.pool = phrase_pool(all),
          .mutate = adviser == nullptr ? lexicon_mutator(known, mutants)
                                       : llm_mutator(*adviser, words.subject(), mutants)};
}

}  // namespace

SearchOutcome search_rows(const Inputs& inputs, const TrialPlan& plan, const Rows& learning,
                          const Words& words, const DescribeOptions& options, const LlmShare& llm,
                          const Progress& progress,
                          const std::function<void(const Classifier&)>& checkpoint) {
  auto [vectors, examples, senses] = plan.lesson(learning, inputs);
  SearchOutcome outcome{.vocabulary = words.vocabulary(vectors, examples, senses.phrases)};
  const Stopwatch stopwatch;
  const ChatUsage before = llm.client == nullptr ? ChatUsage() : llm.client->usage();
  const auto adviser = llm.client == nullptr ? nullptr : std::make_unique<Adviser>(adviser_for(llm));
  if (options.follows_paper()) {
    EvolutionSetting setting =
        paper_setting(words, outcome.vocabulary, adviser.get(), options.paper.completions);
    setting.unrelated = embed_negatives(words.negatives(), *inputs.embedder, progress);
    setting.embed = averaged_over(words.templates(), senses.phrases);
    // Lists that hold most of a short pool would be the same for every class.
    const int half_the_pool = std::max(static_cast<int>(setting.pool.size()) / 2, 1);
    setting.marks = adviser ? options.marks : std::min(options.marks, half_the_pool);
    setting.seed = inputs.seed;
    setting.checkpoint = checkpoint;
    outcome.found = evolve_marks(vectors, examples, setting, options.paper, progress);
  } else {
    if (adviser && words.subject_is_unknown()) {
      Subject& subject = outcome.vocabulary.subjects.front();
      outcome.written = write_slots(*adviser, subject.name, inputs.seed);
      adopt_slots(subject, outcome.written);
    }
    outcome.found =
        find_marks(std::move(vectors), examples, outcome.vocabulary, senses,
                   {.marks = options.marks, .strictness = options.strictness, .seed = inputs.seed}, progress,
                   {adviser.get(), checkpoint});
  }
  outcome.found.seconds = stopwatch.seconds();
  if (adviser) {
    outcome.usage = llm.client->usage().since(before);
    outcome.answers = adviser->answers();
    outcome.unusable_answers = adviser->unusable_answers();
  }
  return outcome;
}

}  // namespace fieldmark
