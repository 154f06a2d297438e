#include "fieldmark/marks/witnesses.hpp"

#include <algorithm>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/marks/parts.hpp"

namespace fieldmark {
namespace {

/// A matrix for each thing that `finder` finds, with a row per image. Images without regions leave `rows`.
std::vector<Matrix> find_parts(const PartFinder& finder, Rows& rows, const EmbedRegions& embed) {
  constexpr std::size_t chunk = 256;  // Regions are large, so only this many images' are held at once.
  std::vector<Matrix> by_image;
  Rows seen;
  for (std::size_t first = 0; first < rows.size(); first += chunk) {
    std::vector<Matrix> found = embed(std::span(rows).subspan(first, std::min(chunk, rows.size() - first)));
    parallel_for(found.size(), [&](int index) {
      if (found[index].size() > 0) found[index] = finder.find(found[index]);
    });
    for (std::size_t index = 0; index < found.size(); ++index) {
      if (found[index].size() == 0) continue;
      seen.push_back(rows[first + index]);
      by_image.push_back(std::move(found[index]));
    }
  }
  rows = seen;
  if (rows.empty()) return {};
  std::vector<Matrix> parts(by_image.front().rows(), Matrix(rows.size(), by_image.front().cols()));
  for (int part = 0; part < std::ssize(parts); ++part) {
    for (int image = 0; image < std::ssize(rows); ++image) parts[part].row(image) = by_image[image].row(part);
  }
  return parts;
}

}  // namespace

Witnesses::Witnesses(Witness whole, const PhraseBank& bank, const Vocabulary& vocabulary,
                     const Senses& senses) {
  witnesses_.push_back(std::move(whole));
  Matrix backgrounds;
  for (int subject = 0; senses.regions && subject < std::ssize(vocabulary.subjects); ++subject)
    add_close_ups(subject, vocabulary, senses, backgrounds);
  follow(bank);
  if (background_rows_.empty()) return;
  Examples seen = this->whole().examples.subset(background_rows_);
  if (std::ranges::count(seen.class_sizes, 0) == 0) background_ = {std::move(seen), std::move(backgrounds)};
}

void Witnesses::add_close_ups(int subject, const Vocabulary& vocabulary, const Senses& senses,
                              Matrix& backgrounds) {
  std::vector<std::string> parts;
  for (const Slot& slot : vocabulary.subjects[subject].slots) {
    if (!slot.part.empty() && std::ranges::find(parts, slot.part) == parts.end()) parts.push_back(slot.part);
  }
  const Examples& examples = whole().examples;
  Rows rows = first_individuals(examples, std::clamp(3000 / examples.class_count, 8, 32));
  std::erase_if(rows, [&](int row) { return vocabulary.subject_of_class[examples.labels[row]] != subject; });

  std::vector<Matrix> found =
      find_parts({vocabulary.subjects[subject].name, parts, senses.phrases}, rows, senses.regions);
  if (found.empty()) return;
  append_rows(backgrounds, found.back());
  background_rows_.insert(background_rows_.end(), rows.begin(), rows.end());
  found.pop_back();
  const Examples sample = examples.subset(rows);

  parts.emplace_back();
  for (std::size_t part = 0; part < parts.size(); ++part) {
    by_part_[{subject, parts[part]}] = static_cast<int>(witnesses_.size());
    witnesses_.push_back({sample, std::move(found[part])});
  }
}

void Witnesses::follow(const PhraseBank& bank) {
  close_ups_.reserve(bank.slots().size());
  for (const BankSlot& slot : std::span(bank.slots()).subspan(close_ups_.size())) {
    const auto found = by_part_.find({slot.subject, slot.part});
    const bool is_seen_whole = found == by_part_.end() || slot.kind == MarkKind::context ||
                               (slot.part.empty() && !slot.colour && slot.is_optional());
    close_ups_.push_back(is_seen_whole ? 0 : found->second);
  }
}

Rows first_individuals(const Examples& examples, int limit) {
  std::vector<std::set<int>> seen(examples.class_count);
  Rows rows;
  for (int row = 0; row < examples.size(); ++row) {
    auto& of_class = seen[examples.labels[row]];
    if (std::ssize(of_class) < limit && of_class.insert(examples.individuals[row]).second)
      rows.push_back(row);
  }
  return rows;
}

}  // namespace fieldmark
