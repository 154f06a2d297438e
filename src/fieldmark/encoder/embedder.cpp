#include "fieldmark/encoder/embedder.hpp"

#include <algorithm>
#include <unordered_map>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/encoder/packing.hpp"

namespace fieldmark {
namespace {

// Raise this whenever decoding, tokens or graphs change the vectors, so that old cache entries are not used.
constexpr int pipeline_version = 1;
constexpr std::size_t image_batch = 4;

/// The packed values of some inputs, from the cache or as they are encoded. Equal inputs are encoded once.
class Gathered {
 public:
  /// An empty key stands for an input that is left out.
  Gathered(std::vector<std::string> keys, Cache& cache) : keys_(std::move(keys)) {
    for (int row = 0; row < std::ssize(keys_); ++row) {
      const auto [entry, is_new] = values_.try_emplace(keys_[row]);
      if (!is_new || keys_[row].empty()) continue;
      entry->second = cache.find(keys_[row]).value_or("");
      if (entry->second.empty()) missing_.push_back(row);
    }
  }

  [[nodiscard]] const Rows& missing() const { return missing_; }

  /// Empty where there is none yet.
  [[nodiscard]] std::string_view value(int row) const { return values_.at(keys_[row]); }

  /// Keeps the value, and gives the entry for the cache.
  Cache::Entries::value_type set(int row, const std::string& value) {
    return {keys_[row], values_.at(keys_[row]) = value};
  }

  [[nodiscard]] Matrix vectors(std::span<const int> rows) const {
    std::vector<std::string_view> packed;
    for (const int row : rows) packed.push_back(value(row));
    return unpack_vectors(packed);
  }

 private:
  std::vector<std::string> keys_;
  std::unordered_map<std::string, std::string> values_;
  Rows missing_;
};

/// Every thread takes batches in turn, so one decodes while the others infer. Few rows make smaller batches.
void for_batches(std::span<const int> rows, std::size_t size, Tally& tally,
                 const std::function<void(std::span<const int>)>& encode) {
  size = std::clamp<std::size_t>(rows.size() / thread_count(), 1, size);
  parallel_for((rows.size() + size - 1) / size, [&](int batch) {
    const auto part = rows.subspan(batch * size, std::min(size, rows.size() - batch * size));
    encode(part);
    tally.add(part.size());
  });
}

/// Gives the reason for each item whose file cannot be read, and "" for the others.
std::vector<std::string> hash_files(std::vector<Item>& items, const Progress& progress) {
  std::vector<std::string> reasons(items.size());
  Tally tally(progress, "Reading files", items.size());
  parallel_for(items.size(), [&](int row) {
    reasons[row] = failure_of([&] { items[row].hash = picture_hash(items[row]); });
    tally.add(1);
  });
  return reasons;
}

std::string unchanged_bytes(const Item& item) {
  std::string bytes = picture_bytes(item);
  if (sha256(bytes) != item.hash) throw ReadError(item.file, "the file changed while it was being read");
  return bytes;
}

Image decode(std::string_view bytes, const ImageTower& tower) {
  const std::optional<Framing> crop = tower.crop();
  return crop ? decode_framed(bytes, *crop).image : decode_square(bytes, tower.side());
}

/// One pass of some pictures through the image tower and into the cache.
struct ImagePass {
  std::string_view stage;
  Step::Unit unit = Step::Unit::items;
  std::function<std::string(int)> read;  ///< A row's image file.

  /// What to store of a row, given its packed vector and its regions.
  std::function<Cache::Entries(int, const std::string&, const Matrix&)> keep;

  /// Rows that cannot be decoded get an entry in `reasons`.
  void run(const Rows& rows, ImageTower& tower, Cache& cache, const Progress& progress,
           std::vector<std::string>& reasons) const {
    Tally tally(progress, stage, rows.size(), unit);
    for_batches(rows, image_batch, tally, [&](std::span<const int> batch) {
      Rows decoded;
      std::vector<Image> images;
      for (const int row : batch) {
        reasons[row] = failure_of([&] { images.push_back(decode(read(row), tower)); });
        if (reasons[row].empty()) decoded.push_back(row);
      }
      if (!images.empty()) cache.store(entries(decoded, tower.encode(images)));
    });
  }

  [[nodiscard]] Cache::Entries entries(const Rows& rows, const EncodedImages& encoded) const {
    Cache::Entries all;
    for (int index = 0; index < std::ssize(rows); ++index) {
      std::ranges::move(keep(rows[index], pack_vector(encoded.vectors.row(index)),
                             encoded.regions.empty() ? Matrix() : encoded.regions[index]),
                        std::back_inserter(all));
    }
    return all;
  }
};

/// Whether each item is among the first of its class in hash order, from which samples are drawn.
std::vector<bool> likely_samples(const std::vector<Item>& items) {
  const Classes classes = classes_of(items);
  const std::size_t per_class =
      std::clamp<std::size_t>(8000 / std::max<std::size_t>(classes.names.size(), 1), 16, 160);
  std::vector<bool> likely(items.size());
  for (Rows& rows : rows_by_group(classes.labels, static_cast<int>(classes.names.size()))) {
    std::ranges::sort(rows, {}, [&](int row) -> const std::string& { return items[row].hash; });
    for (const int row : std::span(rows).first(std::min(per_class, rows.size())))
      likely[row] = !items[row].label.empty();
  }
  return likely;
}

/// Of equal files only the first was tried, so the others get its reason.
void share_reasons(const std::vector<Item>& items, std::vector<std::string>& reasons) {
  std::unordered_map<std::string, std::string> by_hash;
  for (std::size_t row = 0; row < items.size(); ++row) {
    if (!reasons[row].empty()) by_hash[items[row].hash] = reasons[row];
    if (const auto failed = by_hash.find(items[row].hash); failed != by_hash.end())
      reasons[row] = failed->second;
  }
}

void note_cut_phrases(std::span<const std::string> phrases, Rows rows, const TextTower& tower,
                      const Progress& progress) {
  std::erase_if(rows, [&](int row) { return !tower.cuts(phrases[row]); });
  if (rows.empty()) return;
  progress.note(
      fmt::format("The encoder reads only the start of \"{:.60}...\"{}.", phrases[rows.front()],
                  rows.size() > 1 ? fmt::format(" and of {} more long phrases", rows.size() - 1) : ""));
}

}  // namespace

Embedder::Embedder(std::unique_ptr<Encoder> encoder, std::shared_ptr<Cache> cache, Progress progress)
    : encoder_(std::move(encoder)),
      identity_(encoder_->identity()),
      cache_(std::move(cache)),
      progress_(std::move(progress)) {}

std::string Embedder::key(std::string_view kind, std::string_view content) const {
  return sha256(fmt::format("{} {} {} {} {}", pipeline_version, identity_.digest,
                            static_cast<int>(identity_.precision), kind, content));
}

ImageTower& Embedder::image_tower() {
  if (!image_tower_) image_tower_ = encoder_->load_image_tower();
  return *image_tower_;
}

Matrix Embedder::embed_images(Dataset& dataset) {
  const auto& items = dataset.items;
  std::vector<std::string> reasons = hash_files(dataset.items, progress_);
  std::vector<std::string> keys;
  keys.reserve(items.size());
  for (const Item& item : items) keys.push_back(item.hash.empty() ? "" : key("image", item.hash));
  Gathered gathered(std::move(keys), *cache_);

  const std::vector<bool> keep_regions = likely_samples(items);
  const ImagePass pass{"Encoding images", Step::Unit::images,
                       [&](int row) { return unchanged_bytes(items[row]); },
                       [&](int row, const std::string& vector, const Matrix& regions) {
                         Cache::Entries entries{gathered.set(row, vector)};
                         if (keep_regions[row])
                           entries.emplace_back(key("regions", items[row].hash), pack_regions(regions));
                         return entries;
                       }};
  if (!gathered.missing().empty()) pass.run(gathered.missing(), image_tower(), *cache_, progress_, reasons);
  share_reasons(items, reasons);
  return gathered.vectors(skip_items(dataset, reasons));
}

std::vector<Matrix> Embedder::embed_regions(const std::vector<Item>& items) {
  std::vector<std::string> keys;
  keys.reserve(items.size());
  for (const Item& item : items) keys.push_back(has_picture(item) ? key("regions", item.hash) : "");
  Gathered gathered(std::move(keys), *cache_);

  // Only beside the user's own vectors can a file be unreadable here. It then has no regions.
  std::vector<std::string> reasons(items.size());
  const ImagePass pass{"Looking at parts", Step::Unit::items,
                       [&](int row) { return unchanged_bytes(items[row]); },
                       [&](int row, const std::string& /*vector*/, const Matrix& regions) {
                         return Cache::Entries{gathered.set(row, pack_regions(regions))};
                       }};
  if (!gathered.missing().empty()) pass.run(gathered.missing(), image_tower(), *cache_, progress_, reasons);
  std::vector<Matrix> regions(items.size());
  parallel_for(items.size(), [&](int row) { regions[row] = unpack_regions(gathered.value(row)); });
  return regions;
}

Matrix Embedder::embed_pictures(std::span<const std::string> files) {
  std::vector<std::string> keys;
  keys.reserve(files.size());
  for (const std::string& file : files) keys.push_back(key("image", sha256(file)));
  Gathered gathered(std::move(keys), *cache_);

  std::vector<std::string> reasons(files.size());
  const ImagePass pass{"Encoding drawn images", Step::Unit::images, [&](int row) { return files[row]; },
                       [&](int row, const std::string& vector, const Matrix& /*regions*/) {
                         return Cache::Entries{gathered.set(row, vector)};
                       }};
  if (!gathered.missing().empty()) pass.run(gathered.missing(), image_tower(), *cache_, progress_, reasons);
  for (const std::string& reason : reasons) {
    if (!reason.empty()) throw Error("cannot read a drawn image: {}", reason);
  }
  return gathered.vectors(all_rows(files.size()));
}

RowVector Embedder::embed_blank() {
  Gathered gathered({key("blank", "")}, *cache_);
  if (!gathered.missing().empty()) {
    const int side = image_tower().side();
    const Image grey{side, side, std::vector<std::uint8_t>(std::size_t{3} * side * side, 128)};
    cache_->store({gathered.set(0, pack_vector(image_tower_->encode(std::span(&grey, 1)).vectors.row(0)))});
  }
  return gathered.vectors(all_rows(1));
}

Matrix Embedder::embed_phrases(std::span<const std::string> phrases) {
  std::vector<std::string> keys;
  for (const auto& phrase : phrases) keys.push_back(key("phrase", phrase));
  Gathered gathered(std::move(keys), *cache_);

  if (gathered.missing().empty()) return gathered.vectors(all_rows(phrases.size()));

  if (!text_tower_) text_tower_ = encoder_->load_text_tower();
  Rows missing = gathered.missing();
  note_cut_phrases(phrases, missing, *text_tower_, progress_);
  // Phrases of like length tend to have equally many tokens, and those share a pass.
  std::ranges::stable_sort(missing, {}, [&](int row) { return std::ranges::count(phrases[row], ' '); });
  Tally tally(progress_, "Encoding phrases", missing.size());
  for_batches(missing, text_tower_->batch_size(), tally, [&](std::span<const int> rows) {
    std::vector<std::string> batch;
    for (const int row : rows) batch.push_back(phrases[row]);
    const Matrix vectors = text_tower_->encode(batch);
    Cache::Entries entries;
    for (int index = 0; index < std::ssize(rows); ++index) {
      entries.push_back(gathered.set(rows[index], pack_vector(vectors.row(index))));
    }
    cache_->store(entries);
  });
  return gathered.vectors(all_rows(phrases.size()));
}

}  // namespace fieldmark
