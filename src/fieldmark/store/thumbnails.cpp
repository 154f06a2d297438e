#include "fieldmark/store/thumbnails.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/image.hpp"
#include "fieldmark/store/format.hpp"

namespace fieldmark {
namespace {

constexpr int side = 144;
constexpr std::size_t limit = 2400;  // About 18 MB in the report.

using Mentions = std::vector<std::pair<std::size_t, std::string>>;

/// Each text as long as a hash, with its place in the nearest list around it.
void collect(const Json& json, std::size_t place, Mentions& mentions) {
  if (json.is_string() && json.get_ref<const std::string&>().size() == 64) mentions.emplace_back(place, json);
  if (!json.is_structured()) return;
  std::size_t index = 0;
  for (const Json& inner : json) collect(inner, json.is_array() ? index++ : place, mentions);
}

}  // namespace

Thumbnails make_thumbnails(const Json& result, const Dataset& dataset, const Thumbnails& earlier,
                           const Progress& progress) {
  Mentions mentions;
  collect(result, 0, mentions);
  std::ranges::stable_sort(mentions, {}, &Mentions::value_type::first);
  std::unordered_map<std::string_view, const Item*> items;
  for (const Item& item : dataset.items) {
    if (!item.file.empty()) items.emplace(item.hash, &item);
  }

  Thumbnails thumbnails;
  std::vector<const Item*> missing;
  for (const auto& [place, hash] : mentions) {
    if (thumbnails.size() == limit) break;
    if (const auto made = earlier.find(hash); made != earlier.end()) {
      thumbnails.insert(*made);
    } else if (items.contains(hash) && thumbnails.try_emplace(hash).second) {
      missing.push_back(items[hash]);
    }
  }
  Tally tally(progress, "Making thumbnails", missing.size());
  parallel_for(missing.size(), [&](int index) {
    try {
      thumbnails.at(missing[index]->hash) = to_base64(make_thumbnail(read_file(missing[index]->file), side));
    } catch (const Error&) {
      // Beside the user's own vectors the images need not exist; the report then shows none.
    }
    tally.add(1);
  });
  std::erase_if(thumbnails, [](const auto& entry) { return entry.second.empty(); });
  return thumbnails;
}

}  // namespace fieldmark
