#include "fieldmark/marks/bank.hpp"

#include <algorithm>

#include "fieldmark/marks/knob.hpp"

namespace fieldmark {
namespace {

void append_rows(Matrix& matrix, const Matrix& rows) {
  matrix.conservativeResize(matrix.rows() + rows.rows(), rows.cols());
  matrix.bottomRows(rows.rows()) = rows;
}

}  // namespace

PhraseBank::PhraseBank(const Vocabulary& vocabulary, EmbedPhrases embed) : embed_(std::move(embed)) {
  std::vector<Phrase> listed;
  const auto& subjects = vocabulary.subjects;
  for (int subject = 0; subject < std::ssize(subjects); ++subject) {
    for (const Slot& slot : subjects[subject].slots) list_slot(slot, subject, subjects[subject].name, listed);
  }
  for (const Slot& slot : vocabulary.context)
    list_slot(slot, BankSlot::any_subject, vocabulary.common_subject(), listed);
  subject_means_.resize(std::ssize(subjects) + 1, 0);
  add(listed);
}

void PhraseBank::list_slot(const Slot& slot, int subject, const std::string& subject_name,
                           std::vector<Phrase>& listed) {
  const int number = static_cast<int>(slots_.size());
  BankSlot& added = slots_.emplace_back(BankSlot{slot, subject, subject_name});
  const auto list = [&](Phrase::Role role, const std::string& value, const std::string& text) {
    added.phrases.push_back(static_cast<int>(listed.size()));
    listed.push_back({number, role, value, text, slot.prompt_for(subject_name, text)});
  };
  for (const auto& value : slot.values) list(Phrase::Role::value, value, slot.text_for(value));
  for (const auto& rival : slot.rivals) list(Phrase::Role::rival, rival, rival);
}

Phrase PhraseBank::mutant(int slot, const std::string& value, std::vector<int> parents) const {
  const std::string text = slots_[slot].text_for(value);
  return {slot,
          Phrase::Role::mutant,
          value,
          text,
          slots_[slot].prompt_for(slots_[slot].subject_name, text),
          std::move(parents)};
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
  if (knob("IMPLY", 0) && slot_of(first).colour && slot_of(second).colour &&
      phrases_[first].value == phrases_[second].value &&
      (slot_of(first).part.empty() || slot_of(second).part.empty()))
    return true;
  return meanings_.row(first).dot(meanings_.row(second)) > knob("SYN", 0.85F);
}

}  // namespace fieldmark
