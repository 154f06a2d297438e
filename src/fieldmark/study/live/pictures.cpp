#include "fieldmark/study/live/pictures.hpp"

#include <algorithm>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/study/inputs/sample.hpp"

namespace fieldmark {
namespace {

constexpr std::uintmax_t largest_file = 1'000'000'000;

std::string file_name(std::string_view path) { return valid_utf8(path.substr(path.find_last_of("/\\") + 1)); }

/// The data as the run read it, and any other image below a folder that the user named.
std::vector<Item> items_at(const DataPlace& place, const Json& result) {
  std::vector<Item> items;
  failure_of([&] { items = read_dataset(place.source, dataset_options_of(result)).items; });
  if (place.is_given && (items.empty() || place.source != place.root))
    failure_of([&] { std::ranges::move(list_images({place.root}).items, std::back_inserter(items)); });
  return items;
}

std::optional<Item> first_with_hash(std::vector<Item> items, std::string_view hash) {
  for (Item& item : items) {
    if (failure_of([&] { item.hash = picture_hash(item); }).empty() && item.hash == hash) return item;
  }
  return std::nullopt;
}

}  // namespace

PictureFinder::PictureFinder(const StoredRun& run) : run_(&run) {
  for (int row = 0; row < std::ssize(run.images.rows); ++row) {
    if (!run.cell(row, "path").empty()) rows_.emplace(run.cell(row, "hash"), row);
  }
}

bool PictureFinder::may_open(const Path& file) const {
  std::error_code failure;
  return file_size(file, failure) <= largest_file && !failure && !leaves_by_link(file, run_->folder);
}

std::vector<Item> PictureFinder::at_listed_path(int row) const {
  std::vector<Item> items;
  for (const DataPlace& place : run_->places) {
    const Path file = place.root / run_->cell(row, "path");
    if (may_open(file)) items.push_back({.file = file});
  }
  return items;
}

std::vector<Item> PictureFinder::of_same_name(int row) {
  const std::scoped_lock lock(listing_);
  // Files may move while the server runs, but listing them again takes at most a tenth of its time.
  if (!listed_ || since_listed_.seconds() > 10 * listing_seconds_) {
    const Stopwatch stopwatch;
    listed_.emplace();
    for (const DataPlace& place : run_->places) {
      if (!place.is_given && leaves_by_link(place.source, run_->folder)) continue;
      for (Item& item : items_at(place, run_->result)) {
        std::string name = file_name(item.path);
        listed_->emplace(std::move(name), std::move(item));
      }
    }
    listing_seconds_ = stopwatch.seconds();
    since_listed_ = Stopwatch();
  }
  std::vector<Item> items;
  for (auto [entry, end] = listed_->equal_range(file_name(run_->cell(row, "path"))); entry != end; ++entry) {
    const Item& item = entry->second;
    if (may_open(item.stack ? item.stack->file : item.file)) items.push_back(item);
  }
  return items;
}

std::optional<Item> PictureFinder::find(int row) {
  if (run_->cell(row, "path").empty()) return std::nullopt;
  const std::string_view hash = run_->cell(row, "hash");
  auto item = first_with_hash(at_listed_path(row), hash);
  return item ? item : first_with_hash(of_same_name(row), hash);
}

std::string PictureFinder::original(int row) {
  const std::string_view path = run_->cell(row, "path");
  const auto item = find(row);
  if (!item && at_listed_path(row).empty())
    throw NotFound("{} is no longer where it was; say where the data is now with --data", path);
  std::string bytes = item ? picture_bytes(*item) : "";
  if (sha256(bytes) != run_->cell(row, "hash")) throw NotFound("{} has changed since the run", path);
  return bytes;
}

std::string PictureFinder::jpeg(std::string_view hash, int side) {
  std::string reason = "this run lists no image with that hash";
  for (auto entry = rows_.lower_bound(hash);
       hash.size() >= 8 && entry != rows_.end() && entry->first.starts_with(hash); ++entry) {
    std::string file;
    reason = failure_of([&] { file = make_thumbnail(original(entry->second), side); });
    if (reason.empty()) return file;
  }
  throw NotFound("{}", reason);
}

bool PictureFinder::has_lost_data() {
  constexpr int tries = 8;
  auto entry = rows_.begin();
  for (int tried = 0; tried < tries && entry != rows_.end(); ++tried, ++entry) {
    if (find(entry->second)) return false;
  }
  return !rows_.empty();
}

}  // namespace fieldmark
