#include "fieldmark/marks/evolution.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/marks/witnesses.hpp"

namespace fieldmark {
namespace {

/// The vector of each phrase that has been tried.
class PhraseMemory {
 public:
  explicit PhraseMemory(const EmbedPhrases& embed) : embed_(&embed) {}

  /// Encodes, in one batch, those that are new.
  void learn(std::span<const std::string> phrases) {
    PhraseList fresh;
    for (const std::string& phrase : phrases) {
      if (vectors_.try_emplace(phrase).second) fresh.push_back(phrase);
    }
    if (fresh.empty()) return;
    const Matrix embedded = (*embed_)(fresh);
    for (int row = 0; row < embedded.rows(); ++row) vectors_[fresh[row]] = embedded.row(row);
  }

  void learn(const std::vector<std::vector<PhraseList>>& groups) {
    PhraseList phrases;
    for (const auto& lists : groups) {
      for (const PhraseList& list : lists) phrases.insert(phrases.end(), list.begin(), list.end());
    }
    learn(phrases);
  }

  /// For phrases that have been learned.
  [[nodiscard]] EmbedPhrases recall() const {
    return [this](std::span<const std::string> phrases) {
      Matrix vectors(std::ssize(phrases), vectors_.at(phrases.front()).size());
      for (int row = 0; row < vectors.rows(); ++row) vectors.row(row) = vectors_.at(phrases[row]);
      return vectors;
    };
  }

  [[nodiscard]] int size() const { return static_cast<int>(vectors_.size()); }

 private:
  const EmbedPhrases* embed_;
  std::unordered_map<std::string, RowVector> vectors_;
};

/// The bank keeps a score for each list and image, so where classes or images are many it learns from a
/// sample.
Rows sample_of(const Examples& examples) {
  constexpr int most_scores = 250'000;
  const int classes = examples.class_count;
  if (examples.size() * classes <= most_scores) return all_rows(examples.size());
  return first_individuals(examples, most_scores / (classes * classes));
}

class Evolution {
 public:
  Evolution(const MatrixView& vectors, const Examples& examples, const Rows& sample,
            const EvolutionSetting& setting, const EvolutionOptions& options)
      : vectors_(take_rows(vectors, sample)),
        examples_(examples.subset(sample)),
        setting_(&setting),
        options_(options),
        memory_(setting.embed),
        random_(setting.seed) {}

  FoundMarks run(const Progress& progress) {
    Tally tally(progress, "Evolving phrases", options_.pretraining + options_.generations);
    begin_pretraining();
    evolve(Generation::Stage::pretraining, options_.pretraining, tally);
    begin_joint_stage();
    found_.end = evolve(Generation::Stage::joint, options_.generations, tally);
    return found_;
  }

 private:
  /// The loop of Algorithm 1, on all populations side by side, so that their mutations go out together.
  SearchEnd evolve(Generation::Stage stage, int generations, Tally& tally) {
    record(stage);
    for (int done = 0; done < generations; ++done) {
      std::vector<Population*> living;
      std::vector<Lineage> lineages;
      for (Population& population : populations_) {
        if (population.has_converged()) continue;
        living.push_back(&population);
        std::ranges::move(population.draw(), std::back_inserter(lineages));
      }
      const auto mutants =
          living.empty() ? std::vector<std::vector<PhraseList>>() : setting_->mutate(lineages);
      if (mutants.empty()) {
        tally.add(generations - done);
        return living.empty() ? SearchEnd::converged : SearchEnd::budget;
      }
      memory_.learn(mutants);
      const std::size_t places = living.front()->places();
      for (std::size_t index = 0; index < living.size(); ++index)
        living[index]->admit(std::span(mutants).subspan(index * places, places));
      record(stage);
      if (stage == Generation::Stage::joint) follow_scale();
      tally.add(1);
    }
    return SearchEnd::generations;
  }

  [[nodiscard]] PhraseList random_list() {
    PhraseList list;
    while (list.size() < std::min<std::size_t>(setting_->marks, setting_->pool.size())) {
      const std::string& phrase = setting_->pool[random_.below(setting_->pool.size())];
      if (std::ranges::count(list, phrase) == 0) list.push_back(phrase);
    }
    return list;
  }

  /// All classes start from the same lists. Their negatives are half siblings and half unrelated images.
  void begin_pretraining() {
    std::vector<std::vector<PhraseList>> start(options_.bank_size);
    for (auto& lists : start) lists = {random_list()};
    memory_.learn(start);
    const Matrix means = examples_.class_means(vectors_);
    const RowVector total = means.colwise().sum();
    const RowVector unrelated = setting_->unrelated.colwise().mean();
    populations_.reserve(means.rows());
    for (int label = 0; label < means.rows(); ++label) {
      const RowVector siblings = (total - means.row(label)) / static_cast<float>(means.rows() - 1);
      populations_.emplace_back(
          std::make_unique<BinaryObjective>(means.row(label), (siblings + unrelated) / 2), start,
          memory_.recall(), options_, Random(setting_->seed, 2 + label));
    }
  }

  /// The first classifier has each class's best list, and the others any of its winners.
  void begin_joint_stage() {
    std::vector<std::vector<PhraseList>> start(options_.bank_size);
    for (const Population& population : populations_) {
      const auto winners = population.best(start.size());
      for (std::size_t index = 0; index < start.size(); ++index)
        start[index].push_back(winners[index == 0 ? 0 : random_.below(winners.size())].front());
    }
    populations_.clear();
    populations_.emplace_back(joint_objective(), start, memory_.recall(), options_,
                              Random(setting_->seed, 1));
  }

  std::unique_ptr<ListObjective> joint_objective() {
    scale_ = logit_scale_of(found_.classifier);
    return std::make_unique<JointObjective>(vectors_, examples_, scale_);
  }

  /// The bank's losses must share one scale. It is that of the best classifier, and changes when that has
  /// moved.
  void follow_scale() {
    constexpr float tolerance = 0.2F;
    if (std::abs(std::log(logit_scale_of(found_.classifier) / scale_)) > tolerance)
      populations_.front().change_objective(joint_objective());
  }

  void record(Generation::Stage stage) {
    std::vector<PhraseList> lists;
    for (const Population& population : populations_)
      std::ranges::move(population.best(1).front(), std::back_inserter(lists));
    found_.classifier = plain_mean_classifier(lists, memory_.recall(), vectors_, examples_,
                                              static_cast<float>(options_.logit_scale));
    found_.record(stage, memory_.size(), class_scores(found_.classifier, vectors_), examples_,
                  std::move(lists));
    if (setting_->checkpoint) setting_->checkpoint(found_.classifier);
  }

  Matrix vectors_;
  Examples examples_;
  const EvolutionSetting* setting_;
  EvolutionOptions options_;
  PhraseMemory memory_;
  Random random_;
  std::vector<Population> populations_;  ///< One for each class, and then one for all.
  float scale_ = 0;
  FoundMarks found_;
};

}  // namespace

void check_evolvable(std::size_t classes) {
  constexpr std::size_t most = 100;
  if (classes <= most) return;
  throw Error("the paper's search takes at most {} classes, and there are {}; choose some with --only", most,
              classes);
}

FoundMarks evolve_marks(const MatrixView& vectors, const Examples& examples, const EvolutionSetting& setting,
                        const EvolutionOptions& options, const Progress& progress) {
  check_evolvable(examples.class_count);
  const Stopwatch stopwatch;
  FoundMarks found = Evolution(vectors, examples, sample_of(examples), setting, options).run(progress);
  found.seconds = stopwatch.seconds();
  return found;
}

}  // namespace fieldmark
