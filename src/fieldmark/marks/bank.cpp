#include "fieldmark/marks/bank.hpp"

#include <algorithm>

namespace fieldmark {
namespace {

constexpr float synonym_cosine = 0.85F;  // Between meanings, not whole prompts.

}  // namespace

void append_rows(Matrix& matrix, const Matrix& rows) {
  matrix.conservativeResize(matrix.rows() + rows.rows(), rows.cols());
  matrix.bottomRows(rows.rows()) = rows;
}

PhraseBank::PhraseBank(const Vocabulary& vocabulary, EmbedPhrases embed) : embed_(std::move(embed)) {
  std::vector<Phrase> listed;
  const auto& subjects = vocabulary.subjects;
  for (int subject = 0; subject < std::ssize(subjects); ++subject) {
    for (const Slot& slot : subjects[subject].slots) list_slot(slot, subject, subjects[subject].name, listed);
  }
  const bool has_backdrop = !std::ranges::all_of(subjects, &Subject::fills_frame);
  for (const Slot& slot : vocabulary.context) {
    if (has_backdrop || slot.name != backdrop_slot)
      list_slot(slot, BankSlot::any_subject, vocabulary.common_subject(), listed);
  }
  for (BankSlot& slot : slots_) slot.small = std::ranges::count(vocabulary.small_parts, slot.part) > 0;
  subject_means_.resize(std::ssize(subjects) + 1, 0);
  add(listed);
}

void PhraseBank::list_slot(const Slot& slot, int subject, const std::string& subject_name,
                           std::vector<Phrase>& listed) {
  const int number = static_cast<int>(slots_.size());
  BankSlot& added = slots_.emplace_back(BankSlot{slot, subject, subject_name});
  const auto first = static_cast<int>(listed.size());
  for (const auto& value : slot.values) {
    listed.push_back(
        {number, Phrase::Role::value, value, slot.text_for(value), slot.prompt_for(subject_name, value)});
  }
  for (const auto& rival : slot.rivals) {
    const auto role =
        slot.absence && rival == slot.rivals.front() ? Phrase::Role::absence : Phrase::Role::rival;
    listed.push_back({number, role, rival, rival, slot.prompt_for_rival(subject_name, rival)});
  }
  for (int phrase = first; phrase < std::ssize(listed); ++phrase) added.phrases.push_back(phrase);
}

Phrase PhraseBank::mutant(int slot, const std::string& value, std::vector<int> parents) const {
  const BankSlot& in = slots_[slot];
  return {slot,
          Phrase::Role::mutant,
          value,
          in.text_for(value),
          in.prompt_for(in.subject_name, value),
          std::move(parents)};
}

RowVector PhraseBank::contrast(int phrase) const {
  const auto& alternatives = slot_of(phrase).phrases;
  if (alternatives.size() < 2) return vectors_.row(phrase) - average_phrase(phrase);
  return vectors_.row(phrase) - take_rows(vectors_, alternatives).colwise().mean();
}

void PhraseBank::add(const std::vector<Phrase>& phrases) {
  if (phrases.empty()) return;
  std::vector<std::string> prompts;
  std::vector<int> subjects;  // Counted from 1; 0 is the context.
  for (const Phrase& phrase : phrases) {
    prompts.push_back(phrase.prompt);
    subjects.push_back(slots_[phrase.slot].subject + 1);
  }
  Matrix vectors = embed_(prompts);
  if (phrases_.empty()) {
    subject_means_.setZero(subject_means_.rows(), vectors.cols());
    const auto groups = rows_by_group(subjects, static_cast<int>(subject_means_.rows()));
    for (int subject = 0; subject < std::ssize(groups); ++subject) {
      if (!groups[subject].empty())
        subject_means_.row(subject) = take_rows(vectors, groups[subject]).colwise().mean();
    }
  }
  append_rows(vectors_, vectors);
  vectors -= take_rows(subject_means_, subjects);
  normalize_rows(vectors);
  append_rows(meanings_, vectors);
  phrases_.insert(phrases_.end(), phrases.begin(), phrases.end());
  prompts_.insert(prompts.begin(), prompts.end());
}

bool PhraseBank::clash(int first, int second) const {
  if (phrases_[first].slot == phrases_[second].slot) return true;
  return meanings_.row(first).dot(meanings_.row(second)) > synonym_cosine;
}

}  // namespace fieldmark
