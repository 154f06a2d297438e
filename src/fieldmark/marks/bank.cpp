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

PhraseBank::PhraseBank(const Vocabulary& vocabulary, EmbedPhrases embed)
    : embed_(std::move(embed)),
      subject_of_class_(vocabulary.subject_of_class),
      small_parts_(vocabulary.small_parts) {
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
  subject_means_.resize(std::ssize(subjects) + 1, 0);
  add(listed);
  listed_count_ = size();
}

void PhraseBank::list_slot(const Slot& slot, int subject, const std::string& subject_name,
                           std::vector<Phrase>& listed) {
  const int number = static_cast<int>(slots_.size());
  BankSlot& added = slots_.emplace_back(BankSlot{slot, subject, subject_name});
  // A colour on a part that the subject does not list may be on any, however small.
  added.small =
      std::ranges::count(small_parts_, slot.part) > 0 || (slot.proposed && slot.colour && slot.part.empty());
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
  for (int phrase = first; phrase < std::ssize(listed); ++phrase) added.phrases.push_back(size() + phrase);
}

const BankSlot& PhraseBank::first_slot_of(int subject) const {
  return *std::ranges::find(slots_, subject, &BankSlot::subject);
}

void PhraseBank::add_proposals(const std::vector<BankSlot>& proposals) {
  std::vector<Phrase> listed;
  for (const BankSlot& slot : proposals)
    list_slot(slot, slot.subject, std::string(first_slot_of(slot.subject).subject_name), listed);
  const int first = size();
  add(listed);
  for (int phrase = first; phrase < size(); ++phrase) {
    if (phrases_[phrase].role == Phrase::Role::value) widen_field(phrase);
  }
}

int PhraseBank::closest_listed(int phrase) const {
  Rows others = all_rows(listed_count_);
  std::erase_if(others, [&](int other) {
    const int subject = slot_of(other).subject;
    return phrases_[other].role != Phrase::Role::value ||
           (subject != slot_of(phrase).subject && subject != BankSlot::any_subject);
  });
  Matrix meanings = take_rows(vectors_, others).rowwise() - average_phrase(phrase);
  normalize_rows(meanings);
  int closest = 0;
  row_products(meanings_.row(phrase), meanings).row(0).maxCoeff(&closest);
  return others[closest];
}

void PhraseBank::widen_field(int phrase) {
  const BankSlot& near = slot_of(closest_listed(phrase));
  if (near.kind == MarkKind::context) {
    phrases_[phrase].role = Phrase::Role::rival;
    return;
  }
  BankSlot& slot = slots_[phrases_[phrase].slot];
  if (slot.name.empty()) slot.name = near.name;
  for (const int other : near.phrases) {
    const auto is_same = [&](int own) { return phrases_[own].prompt == phrases_[other].prompt; };
    if (std::ranges::none_of(slot.phrases, is_same)) slot.phrases.push_back(other);
  }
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
  const auto stands_against = [&](int proposal, int other) {
    const BankSlot& slot = slot_of(proposal);
    const auto is_its_kind = [&](int rival) {
      return phrases_[rival].slot == phrases_[other].slot || phrases_[rival].text == phrases_[other].text;
    };
    return slot.proposed && ((!slot.name.empty() && slot.name == slot_of(other).name) ||
                             std::ranges::any_of(slot.phrases, is_its_kind));
  };
  if (stands_against(first, second) || stands_against(second, first)) return true;
  return meanings_.row(first).dot(meanings_.row(second)) > synonym_cosine;
}

}  // namespace fieldmark
