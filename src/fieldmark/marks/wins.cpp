#include "fieldmark/marks/wins.hpp"

#include <algorithm>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

// A win is shared between phrases whose cosines are about this close, so that near ties count for little.
constexpr float temperature = 0.005F;

/// A mutant must also beat its parents and siblings, so the more specific phrase wins only where it fits
/// better.
std::vector<int> competitors(const PhraseBank& bank, int phrase) {
  std::vector<int> field = bank.slot_of(phrase).phrases;
  if (bank[phrase].role != Phrase::Role::mutant) return field;
  for (int other = 0; other < bank.size(); ++other) {
    if (bank[other].parents == bank[phrase].parents) field.push_back(other);
  }
  return field;
}

/// An absence wins wherever it or one of the rivals after it does, since they all say that nothing is there.
int ways_to_win(const PhraseBank& bank, int phrase) {
  return bank[phrase].role == Phrase::Role::absence ? static_cast<int>(bank.slot_of(phrase).rivals.size())
                                                    : 1;
}

}  // namespace

Matrix wins(const PhraseBank& bank, const std::vector<int>& phrases, const MatrixView& vectors) {
  Matrix won(vectors.rows(), phrases.size());
  std::vector<int> field;
  Matrix shares;
  for (int index = 0; index < won.cols(); ++index) {
    if (auto next = competitors(bank, phrases[index]); next != field) {
      field = std::move(next);
      Matrix prompts = take_rows(bank.vectors(), field);
      if (field.size() == 1) {  // A phrase with no alternatives competes with the subject's average phrase.
        prompts.conservativeResize(2, Eigen::NoChange);
        prompts.row(1) = bank.average_phrase(phrases[index]);
      }
      shares = softmax(row_products(prompts, vectors) / temperature);
    }
    const auto place = std::ranges::find(field, phrases[index]) - field.begin();
    won.col(index) = shares.middleRows(place, ways_to_win(bank, phrases[index])).colwise().sum();
  }
  return won;
}

// A mutant's real contest is with its parents, which are known to fit.
float chance_of_winning(const PhraseBank& bank, int phrase) {
  const auto& parents = bank[phrase].parents;
  const std::size_t alternatives = parents.empty() ? bank.slot_of(phrase).phrases.size() : parents.size() + 1;
  return 1 / static_cast<float>(std::max<std::size_t>(alternatives, 2));
}

}  // namespace fieldmark
