#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/witnesses.hpp"

namespace fieldmark {

/// A class that the context gives away: one value of a slot wins in it, and another in the other classes.
struct ContextFinding {
  int label = 0;
  int phrase = 0;
  std::string slot;
  std::string text;  ///< "on grass"
  std::string
      text_elsewhere;         ///< The commonest value in the other classes; "" if that is the slot's default.
  float share = 0;            ///< Of the class's images, those in which `text` wins.
  float share_elsewhere = 0;  ///< The same of the other classes' images.
  double p_value = 1;         ///< An upper bound, adjusted for all classes and slots.
  Rows examples;              ///< Of the class, the clearest first.
  Rows counterexamples;       ///< Of the other classes.

  [[nodiscard]] float strength() const { return share - share_elsewhere; }
};

/// The strongest findings first. The backdrop is judged on the patches around the subject, since in a whole
/// image wings suggest the sky. A context slot of one subject is asked of that subject's classes alone.
std::vector<ContextFinding> audit_context(const PhraseBank& bank, const Witnesses& witnesses);

/// The same beside a search that has no bank of its own.
std::vector<ContextFinding> audit_context(Witness whole, const Vocabulary& vocabulary, const Senses& senses);

}  // namespace fieldmark
