#include "fieldmark/study/inputs/inputs.hpp"

#include <algorithm>
#include <cstdint>

#include "fieldmark/study/inputs/individuals.hpp"

namespace fieldmark {
namespace {

/// The first eight bytes, as a number that sorts as they do.
std::uint64_t start_of(std::string_view text) {
  std::uint64_t start = 0;
  for (std::size_t place = 0; place < sizeof start; ++place)
    start = start << 8U | (place < text.size() ? static_cast<unsigned char>(text[place]) : 0U);
  return start;
}

}  // namespace

void Inputs::identify_individuals(const std::string& column, const Progress& progress) {
  classes = classes_of(dataset.items);
  given_individuals = named_individuals(dataset, column);
  individuals = joined_individuals(copy_vectors(), dataset.items, given_individuals, progress);
}

const SharedMatrix& Inputs::embedded() const {
  if (!embedding) throw Error("the images have not been encoded");
  return embedding->vectors;
}

const View& Inputs::subclass_view() const {
  const auto& view = other_view ? other_view : embedding;
  if (!view) throw Error("there is no view of the images");
  return *view;
}

const SharedMatrix& Inputs::copy_vectors() const {
  if (embedding) return embedding->vectors;
  return copies_view ? copies_view->vectors : subclass_view().vectors;
}

Senses Inputs::senses(Rows rows) const {
  return {
      .phrases = [this](std::span<const std::string> phrases) { return embedder->embed_phrases(phrases); },
      .regions =
          [this, rows = std::move(rows)](std::span<const int> sample) {
            return embedder->embed_regions(take(dataset.items, take(rows, sample)));
          }};
}

// A hash's first letters stand beside its row, so that few comparisons need to fetch the items.
Rows Inputs::in_hash_order(Rows rows) const {
  std::vector<std::pair<std::uint64_t, int>> keyed(rows.size());
  std::ranges::transform(rows, keyed.begin(),
                         [&](int row) { return std::pair(start_of(dataset.items[row].hash), row); });
  std::ranges::stable_sort(keyed, [&](const auto& one, const auto& other) {
    return one.first != other.first ? one.first < other.first
                                    : dataset.items[one.second].hash < dataset.items[other.second].hash;
  });
  std::ranges::transform(keyed, rows.begin(), [](const auto& entry) { return entry.second; });
  return rows;
}

Json Inputs::hashes(std::span<const int> rows, std::size_t limit) const {
  Json hashes = Json::array();
  for (const int row : rows.first(std::min(limit, rows.size()))) hashes.push_back(dataset.items[row].hash);
  return hashes;
}

}  // namespace fieldmark
