#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "fieldmark/marks/senses.hpp"
#include "fieldmark/marks/subject.hpp"

namespace fieldmark {

inline constexpr std::string_view backdrop_slot = "backdrop";

/// The words that a search may use.
struct Vocabulary {
  std::vector<Subject> subjects;
  std::vector<int> subject_of_class;
  std::vector<Slot> context;             ///< Open to every class.
  std::vector<std::string> small_parts;  ///< Those that fill less than a region of most images.
  bool fixed = false;                    ///< The phrases are the user's, to be used as written.

  /// Words for what is in the images that favour no class.
  [[nodiscard]] std::string common_subject() const {
    return subjects.size() == 1 ? subjects[0].name : "something";
  }
};

struct Phrase {
  enum class Role : std::uint8_t { value, rival, absence, mutant };

  int slot = 0;
  Role role = Role::value;
  std::string value;         ///< "dark blue"
  std::string text;          ///< "a dark blue head"
  std::string prompt;        ///< "a bird with a dark blue head"
  std::vector<int> parents;  ///< Of a mutant: the one value that it qualifies, or the two that it joins.
};

/// A slot of one subject.
struct BankSlot : Slot {
  static constexpr int any_subject = -1;

  int subject = any_subject;
  std::string subject_name;
  bool small = false;        ///< Its part is one of the vocabulary's small parts.
  std::vector<int> phrases;  ///< Its values and all that they compete with; no mutants.

  [[nodiscard]] bool is_backdrop() const { return kind == MarkKind::context && name == backdrop_slot; }
};

void append_rows(Matrix& matrix, const Matrix& rows);

/// The phrases that a search has encoded so far.
class PhraseBank {
 public:
  PhraseBank(const Vocabulary& vocabulary, EmbedPhrases embed);

  /// A value for a slot, not yet in the bank.
  [[nodiscard]] Phrase mutant(int slot, const std::string& value, std::vector<int> parents) const;

  [[nodiscard]] bool has(const Phrase& phrase) const { return prompts_.contains(phrase.prompt); }
  void add(const std::vector<Phrase>& phrases);

  /// Adds a language model's slots, each for its `subject`. Their values must also beat those of the
  /// vocabulary's slots that they come closest to. One that comes closest to the context stays only as a
  /// rival.
  void add_proposals(const std::vector<BankSlot>& proposals);

  [[nodiscard]] int size() const { return static_cast<int>(phrases_.size()); }
  [[nodiscard]] const Phrase& operator[](int phrase) const { return phrases_[phrase]; }
  [[nodiscard]] const BankSlot& slot_of(int phrase) const { return slots_[phrases_[phrase].slot]; }
  [[nodiscard]] const std::vector<BankSlot>& slots() const { return slots_; }
  [[nodiscard]] const BankSlot& first_slot_of(int subject) const;
  [[nodiscard]] const std::vector<int>& subject_of_class() const { return subject_of_class_; }
  [[nodiscard]] const Matrix& vectors() const { return vectors_; }

  /// The mean vector of the values and rivals of the phrase's subject.
  [[nodiscard]] RowVector average_phrase(int phrase) const {
    return subject_means_.row(slot_of(phrase).subject + 1);
  }

  /// The phrase's vector less the mean of its slot's, which leaves out what they all say of the subject.
  [[nodiscard]] RowVector contrast(int phrase) const;

  /// Whether two phrases contradict each other or say nearly the same.
  [[nodiscard]] bool clash(int first, int second) const;

 private:
  void list_slot(const Slot& slot, int subject, const std::string& subject_name, std::vector<Phrase>& listed);
  [[nodiscard]] int closest_listed(int phrase) const;
  void widen_field(int phrase);

  EmbedPhrases embed_;
  std::vector<int> subject_of_class_;
  std::vector<std::string> small_parts_;
  int listed_count_ = 0;  ///< The vocabulary's phrases come first.
  std::vector<BankSlot> slots_;
  std::vector<Phrase> phrases_;
  std::set<std::string> prompts_;
  Matrix vectors_;
  Matrix meanings_;  ///< Unit vectors, less what all the phrases of the subject share.
  Matrix subject_means_;
};

}  // namespace fieldmark
