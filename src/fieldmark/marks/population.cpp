#include "fieldmark/marks/population.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "fieldmark/base/parallel.hpp"

namespace fieldmark {
namespace {

constexpr double clear_gain = 0.005;  // As a share of the loss.
constexpr double negligible_loss = 1e-5;

std::uint64_t fingerprint_of(const PhraseList& phrases) {
  std::uint64_t sum = 0;
  for (const std::string& phrase : phrases) sum += std::hash<std::string>()(phrase);
  return sum;
}

/// What a list adds to the fingerprint of a classifier. It is scrambled, so that moving phrases between
/// places changes the sum.
std::uint64_t term(const ScoredList& list, std::size_t place) {
  constexpr std::uint64_t odd = 0x9E37'79B9'7F4A'7C15;
  const std::uint64_t mixed = (list.fingerprint + place) * odd;
  return (mixed ^ (mixed >> 32U)) * odd;
}

std::uint64_t fingerprint_of(const ScoredLists& lists) {
  std::uint64_t sum = 0;
  for (std::size_t place = 0; place < lists.size(); ++place) sum += term(*lists[place], place);
  return sum;
}

/// A mutant with as many different phrases as `parent`, from which it takes those that it lacks. A shorter
/// one would win pre-training with its best phrase alone.
PhraseList completed(const PhraseList& mutant, const PhraseList& parent) {
  PhraseList list;
  for (const PhraseList* source : {&mutant, &parent}) {
    for (const std::string& phrase : *source) {
      if (list.size() < parent.size() && std::ranges::count(list, phrase) == 0) list.push_back(phrase);
    }
  }
  return list;
}

}  // namespace

Population::Population(std::unique_ptr<ListObjective> objective,
                       const std::vector<std::vector<PhraseList>>& start, EmbedPhrases embed,
                       const EvolutionOptions& options, const Random& random)
    : objective_(std::move(objective)), embed_(std::move(embed)), options_(options), random_(random) {
  std::vector<ScoredLists> classifiers(start.size());
  std::ranges::transform(start, classifiers.begin(), [&](const auto& lists) { return score(lists); });
  add(std::move(classifiers));
  last_gain_ = bank_.front().loss;
}

ScoredLists Population::score(const std::vector<PhraseList>& lists) const {
  if (lists.empty()) return {};
  Matrix directions(std::ssize(lists), objective_->targets().cols());
  for (int row = 0; row < directions.rows(); ++row) directions.row(row) = embed_(lists[row]).colwise().mean();
  const Matrix scores = row_products(directions, objective_->targets());
  ScoredLists scored(lists.size());
  for (int row = 0; row < scores.rows(); ++row)
    scored[row] =
        std::make_shared<ScoredList>(ScoredList{lists[row], scores.row(row), fingerprint_of(lists[row])});
  return scored;
}

void Population::add(std::vector<ScoredLists> classifiers) {
  std::erase_if(classifiers, [&](const ScoredLists& lists) {
    return lists.empty() || !fingerprints_.insert(fingerprint_of(lists)).second;
  });
  std::vector<double> losses(classifiers.size());
  parallel_for(losses.size(), [&](int index) { losses[index] = objective_->loss(classifiers[index]); });
  for (std::size_t index = 0; index < losses.size(); ++index) {
    bank_.insert(std::ranges::upper_bound(bank_, losses[index], {}, &Member::loss),
                 {std::move(classifiers[index]), losses[index]});
  }
}

// Losses differ by far less than 1, and by less as the search goes on, so any fixed temperature either draws
// evenly from the whole bank or always draws the same.
double Population::temperature() const {
  if (options_.sampling_temperature > 0) return options_.sampling_temperature;
  constexpr std::size_t contenders = 10;
  return std::max(bank_[std::min(contenders, bank_.size() - 1)].loss - bank_.front().loss, 1e-9);
}

// The largest logits plus Gumbel noise are a draw from their softmax without replacement.
std::vector<Lineage> Population::draw() {
  std::vector<double> keys(bank_.size());
  const double heat = temperature();
  std::ranges::transform(bank_, keys.begin(), [&](const Member& member) {
    return (-member.loss / heat) - std::log(-std::log(random_.uniform(1e-300)));
  });
  Rows order = all_rows(bank_.size());
  const auto count = std::min<std::ptrdiff_t>(options_.prompt_length, std::ssize(order));
  std::ranges::partial_sort(order, order.begin() + count, std::greater(),
                            [&](int member) { return keys[member]; });
  order.resize(count);
  std::ranges::sort(order, std::greater());
  drawn_ = take(bank_, order);

  std::vector<Lineage> lineages(places());
  for (std::size_t place = 0; place < places(); ++place) {
    lineages[place].seed = random_.below(std::numeric_limits<int>::max());
    for (const Member& member : drawn_) {
      lineages[place].lists.push_back(member.lists[place]->phrases);
      if (places() == 1) lineages[place].scores.push_back(-member.loss);
    }
  }
  return lineages;
}

ScoredLists Population::best_swap(int place, const ScoredLists& mutants,
                                  const std::vector<ListObjective::SwapLoss>& losses) const {
  ScoredLists best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < drawn_.size(); ++index) {
    const ScoredLists& lists = drawn_[index].lists;
    const std::uint64_t rest = fingerprint_of(lists) - term(*lists[place], place);
    for (const auto& mutant : mutants) {
      if (fingerprints_.contains(rest + term(*mutant, place))) continue;
      if (const double loss = losses[index](place, mutant->scores); loss < least) {
        least = loss;
        best = lists;
        best[place] = mutant;
      }
    }
  }
  return best;
}

void Population::admit(std::span<const std::vector<PhraseList>> mutants) {
  std::vector<ScoredLists> scored(places());
  for (std::size_t place = 0; place < places(); ++place) {
    std::vector<PhraseList> lists = mutants[place];
    for (PhraseList& list : lists) list = completed(list, drawn_.back().lists[place]->phrases);
    scored[place] = score(lists);
  }
  std::vector<ListObjective::SwapLoss> losses(drawn_.size());
  parallel_for(losses.size(), [&](int index) { losses[index] = objective_->swaps_in(drawn_[index].lists); });
  std::vector<ScoredLists> winners(places());
  parallel_for(places(), [&](int place) { winners[place] = best_swap(place, scored[place], losses); });
  add(std::move(winners));

  ++idle_generations_;
  if (last_gain_ - bank_.front().loss > std::max(clear_gain * std::abs(last_gain_), negligible_loss)) {
    last_gain_ = bank_.front().loss;
    idle_generations_ = 0;
  }
}

void Population::change_objective(std::unique_ptr<ListObjective> objective) {
  objective_ = std::move(objective);
  parallel_for(bank_.size(), [&](int member) { bank_[member].loss = objective_->loss(bank_[member].lists); });
  std::ranges::stable_sort(bank_, {}, &Member::loss);
  last_gain_ = bank_.front().loss;
}

std::vector<std::vector<PhraseList>> Population::best(std::size_t count) const {
  std::vector<std::vector<PhraseList>> classifiers(std::min(count, bank_.size()));
  for (std::size_t rank = 0; rank < classifiers.size(); ++rank) {
    for (const auto& list : bank_[rank].lists) classifiers[rank].push_back(list->phrases);
  }
  return classifiers;
}

}  // namespace fieldmark
