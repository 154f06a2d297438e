#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "fieldmark/base/random.hpp"
#include "fieldmark/marks/evolution_options.hpp"
#include "fieldmark/marks/objectives.hpp"

namespace fieldmark {

/// What a mutation sees of one class.
struct Lineage {
  std::vector<PhraseList> lists;  ///< From the worst classifier's to the best's.
  std::vector<double> scores;     ///< Of each, the higher the better; only in pre-training.
  std::uint32_t seed = 0;

  [[nodiscard]] bool is_pretraining() const { return !scores.empty(); }
};

/// New lists for each lineage. It gives nothing at all once it can do no more in this stage.
using ListMutator = std::function<std::vector<std::vector<PhraseList>>(std::span<const Lineage>)>;

/// The bank of the paper's Algorithm 1. It only grows, and holds no classifier twice.
class Population {
 public:
  /// A classifier of `start` has a list for each place: one in pre-training, else one for each class.
  Population(std::unique_ptr<ListObjective> objective, const std::vector<std::vector<PhraseList>>& start,
             EmbedPhrases embed, const EvolutionOptions& options, const Random& random);

  /// Begins a generation: draws classifiers, the better the likelier, and gives a lineage for each place.
  std::vector<Lineage> draw();

  /// Ends it: puts each place's mutants into each drawn classifier, and keeps the best new one of each place.
  void admit(std::span<const std::vector<PhraseList>> mutants);

  /// Measures every classifier again, by an objective with the same targets.
  void change_objective(std::unique_ptr<ListObjective> objective);

  /// The lists of the best `count` classifiers, the best first.
  [[nodiscard]] std::vector<std::vector<PhraseList>> best(std::size_t count) const;

  [[nodiscard]] std::size_t places() const { return bank_.front().lists.size(); }
  [[nodiscard]] bool has_converged() const { return idle_generations_ >= options_.patience; }

 private:
  struct Member {
    ScoredLists lists;
    double loss = 0;
  };

  [[nodiscard]] ScoredLists score(const std::vector<PhraseList>& lists) const;
  [[nodiscard]] double temperature() const;
  [[nodiscard]] ScoredLists best_swap(int place, const ScoredLists& mutants,
                                      const std::vector<ListObjective::SwapLoss>& losses) const;
  void add(std::vector<ScoredLists> classifiers);

  std::unique_ptr<ListObjective> objective_;
  EmbedPhrases embed_;
  EvolutionOptions options_;
  Random random_;
  std::vector<Member> bank_;  ///< The best first.
  std::unordered_set<std::uint64_t> fingerprints_;
  std::vector<Member> drawn_;  ///< The worst first.
  double last_gain_ = 0;       ///< The best loss when it last fell clearly.
  int idle_generations_ = 0;
};

}  // namespace fieldmark
