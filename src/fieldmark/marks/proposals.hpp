#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "fieldmark/base/random.hpp"
#include "fieldmark/marks/adviser.hpp"
#include "fieldmark/marks/mutation.hpp"

namespace fieldmark {

/// A language model's slots for a subject that the lexicon lacks, as the rows of a file for `--phrases`. Each
/// slot has two values or more, and rivals.
std::vector<UserPhrase> write_slots(Adviser& adviser, const std::string& subject, std::uint64_t seed);

/// The default search's second mutator: it asks a language model what might part the classes that are
/// confused.
class Proposer {
 public:
  Proposer(Adviser& adviser, std::uint64_t seed) : adviser_(&adviser), random_(seed) {}

  /// New slots for the first pairs of `confusions` that have not been asked about too often.
  std::vector<BankSlot> propose(const PhraseBank& bank, const Support& support,
                                const std::vector<Confusion>& confusions);

 private:
  [[nodiscard]] std::vector<Confusion> choose_pairs(const std::vector<Confusion>& confusions);

  Adviser* adviser_;
  Random random_;
  std::map<std::pair<int, int>, int> times_asked_;
};

}  // namespace fieldmark
