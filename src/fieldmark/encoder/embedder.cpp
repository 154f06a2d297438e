#include "fieldmark/encoder/embedder.hpp"

#include <cstring>
#include <unordered_map>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"

namespace fieldmark {
namespace {

// Raise this whenever decoding, tokens or graphs change the vectors, so that old cache entries are not used.
constexpr int pipeline_version = 1;
constexpr std::size_t image_batch = 4;
constexpr std::size_t phrase_batch = 8;

/// The vectors of some inputs, from the cache or as they are encoded. Equal inputs are encoded once.
class Gathered {
 public:
  /// An empty key stands for an input that is left out.
  Gathered(std::vector<std::string> keys, Cache& cache) : keys_(std::move(keys)), cache_(&cache) {
    for (int row = 0; row < std::ssize(keys_); ++row) {
      if (keys_[row].empty()) continue;
      const auto [entry, is_new] = values_.try_emplace(keys_[row]);
      if (is_new) entry->second = cache.find(keys_[row]).value_or("");
      if (is_new && entry->second.empty()) missing_.push_back(row);
    }
  }

  [[nodiscard]] const Rows& missing() const { return missing_; }
  [[nodiscard]] bool has(int row) const { return !keys_[row].empty() && !values_.at(keys_[row]).empty(); }

  void store(std::span<const int> rows, const Matrix& vectors) {
    Cache::Entries entries;
    for (int index = 0; index < std::ssize(rows); ++index) {
      std::string& value = values_.at(keys_[rows[index]]);
      value.assign(reinterpret_cast<const char*>(&vectors(index, 0)), vectors.cols() * sizeof(float));
      entries.emplace_back(keys_[rows[index]], value);
    }
    cache_->store(entries);
  }

  [[nodiscard]] Matrix matrix(std::span<const int> rows) const {
    if (rows.empty()) return {};
    const std::size_t size = values_.at(keys_[rows.front()]).size();
    Matrix vectors(std::ssize(rows), size / sizeof(float));
    for (int index = 0; index < std::ssize(rows); ++index) {
      const std::string& value = values_.at(keys_[rows[index]]);
      if (value.size() != size) throw Error("the encoder gave vectors of different lengths");
      std::memcpy(&vectors(index, 0), value.data(), size);
    }
    return vectors;
  }

 private:
  std::vector<std::string> keys_;
  Cache* cache_;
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

/// Hashes the items' files. Gives the reason for each that cannot be read, and "" for the others.
std::vector<std::string> hash_files(std::vector<Item>& items, const Progress& progress) {
  std::vector<std::string> reasons(items.size());
  Tally tally(progress, "Reading files", items.size());
  parallel_for(items.size(), [&](int row) {
    try {
      items[row].hash = sha256_of_file(items[row].file);
    } catch (const ReadError& failure) {
      reasons[row] = failure.cause();
    }
    tally.add(1);
  });
  return reasons;
}

Image decode(const Item& item, int side) {
  const std::string bytes = read_file(item.file);
  if (sha256(bytes) != item.hash) throw Error("the file changed while it was being read");
  return decode_square(bytes, side);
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

Matrix Embedder::embed_images(Dataset& dataset) {
  auto& items = dataset.items;
  std::vector<std::string> reasons = hash_files(items, progress_);
  std::vector<std::string> keys;
  for (const Item& item : items) keys.push_back(item.hash.empty() ? "" : key("image", item.hash));
  Gathered gathered(std::move(keys), *cache_);

  if (!gathered.missing().empty() && !image_tower_) image_tower_ = encoder_->load_image_tower();
  Tally tally(progress_, "Encoding images", gathered.missing().size(), Step::Unit::images);
  for_batches(gathered.missing(), image_batch, tally, [&](std::span<const int> rows) {
    Rows decoded;
    std::vector<Image> images;
    for (const int row : rows) {
      try {
        images.push_back(decode(items[row], image_tower_->side()));
        decoded.push_back(row);
      } catch (const ReadError& failure) {
        reasons[row] = failure.cause();
      } catch (const Error& failure) {
        reasons[row] = failure.what();
      }
    }
    if (!images.empty()) gathered.store(decoded, image_tower_->encode(images));
  });

  Rows kept;
  std::unordered_map<std::string, std::string> reason_by_hash;  // Of equal files, only the first was tried.
  for (int row = 0; row < std::ssize(items); ++row) {
    if (!reasons[row].empty()) reason_by_hash[items[row].hash] = reasons[row];
    if (gathered.has(row)) {
      kept.push_back(row);
    } else {
      dataset.skipped.push_back({items[row].path, reason_by_hash[items[row].hash]});
    }
  }
  items = take(items, kept);
  return gathered.matrix(kept);
}

Matrix Embedder::embed_phrases(std::span<const std::string> phrases) {
  std::vector<std::string> keys;
  for (const auto& phrase : phrases) keys.push_back(key("phrase", phrase));
  Gathered gathered(std::move(keys), *cache_);

  if (!gathered.missing().empty() && !text_tower_) text_tower_ = encoder_->load_text_tower();
  Tally tally(progress_, "Encoding phrases", gathered.missing().size());
  for_batches(gathered.missing(), phrase_batch, tally, [&](std::span<const int> rows) {
    std::vector<std::string> batch;
    for (const int row : rows) batch.push_back(phrases[row]);
    gathered.store(rows, text_tower_->encode(batch));
  });
  return gathered.matrix(all_rows(phrases.size()));
}

}  // namespace fieldmark
