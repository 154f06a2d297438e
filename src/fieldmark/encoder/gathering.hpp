#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/encoder/cache.hpp"
#include "fieldmark/encoder/image_pass.hpp"
#include "fieldmark/encoder/packing.hpp"

namespace fieldmark {

/// Where the cache keeps what this encoder makes of an input.
inline std::string cache_key(const EncoderIdentity& identity, std::string_view kind,
                             std::string_view content) {
  // Only images are merged, so `faster` shares the phrases of `fast`.
  const bool shared = kind == "phrase" && identity.precision == Precision::faster;
  return sha256(fmt::format("{} {} {} {} {}", pipeline_version, identity.digest,
                            static_cast<int>(shared ? Precision::fast : identity.precision), kind, content));
}

/// Some inputs, by what tells them apart: an image's hash or a phrase. Equal ones are encoded once.
class EncoderInputs {
 public:
  /// `content` gives nothing for an input that is left out. What it gives must outlive this.
  EncoderInputs(const EncoderIdentity& identity, std::string_view kind, std::size_t count,
                std::function<std::optional<std::string_view>(int)> content)
      : identity_(&identity), kind_(kind), content_(std::move(content)), first_(all_rows(count)) {
    std::unordered_map<std::string_view, int> seen(count);
    for (int row = 0; row < std::ssize(first_); ++row) {
      const auto text = content_(row);
      if (!text) continue;
      first_[row] = seen.try_emplace(*text, row).first->second;
      if (first_[row] == row) distinct_.push_back(row);
    }
  }

  [[nodiscard]] std::size_t size() const { return first_.size(); }

  /// The first row that is equal to this one, which alone is looked up and encoded.
  [[nodiscard]] int first(int row) const { return first_[row]; }

  [[nodiscard]] std::string key(int row) const {
    return cache_key(*identity_, kind_, content_(row).value_or(""));
  }

  /// Hands `found` each value that the cache has, and gives the rows that it lacks.
  Rows look_up(Cache& cache, const Progress& progress,
               const std::function<void(int, std::string_view)>& found) const {
    constexpr std::size_t long_wait = 50'000;
    const bool is_shown = distinct_.size() >= long_wait;
    Tally tally(progress, "Reading the cache", is_shown ? distinct_.size() : 0);
    Rows missing;
    for (const int row : distinct_) {
      const std::string value = cache.find(key(row)).value_or("");
      value.empty() ? missing.push_back(row) : found(row, value);
      if (is_shown) tally.add(1);
    }
    return missing;
  }

 private:
  const EncoderIdentity* identity_;
  std::string_view kind_;
  std::function<std::optional<std::string_view>(int)> content_;
  Rows first_;
  Rows distinct_;
};

/// The inputs' vectors, from the cache or as they are encoded. They go straight into the result, which is
/// thus the only copy.
class GatheredVectors {
 public:
  GatheredVectors(EncoderInputs inputs, Cache& cache, const Progress& progress)
      : inputs_(std::move(inputs)),
        missing_(inputs_.look_up(cache, progress,
                                 [this](int row, std::string_view packed) { place(row, packed); })) {}

  [[nodiscard]] const EncoderInputs& inputs() const { return inputs_; }
  [[nodiscard]] const Rows& missing() const { return missing_; }

  /// Keeps the vector, and gives the entry for the cache. May be called from several threads.
  Cache::Entries::value_type set(int row, const std::string& packed) {
    place(row, packed);
    return {inputs_.key(row), packed};
  }

  /// The vectors of `rows`, which ascend.
  [[nodiscard]] Matrix take(std::span<const int> rows) && {
    if (rows.empty()) return {};
    for (const int row : rows) {
      if (inputs_.first(row) != row) vectors_.row(row) = vectors_.row(inputs_.first(row));
    }
    for (int place = 0; place < std::ssize(rows); ++place) {
      if (rows[place] != place) vectors_.row(place) = vectors_.row(rows[place]);
    }
    vectors_.conservativeResize(std::ssize(rows), Eigen::NoChange);
    return std::move(vectors_);
  }

  [[nodiscard]] Matrix take_all() && { return std::move(*this).take(all_rows(inputs_.size())); }

 private:
  void place(int row, std::string_view packed) {
    const Matrix vector = unpack_vectors(std::span(&packed, 1));
    const std::scoped_lock lock(mutex_);
    if (vectors_.rows() == 0) vectors_.resize(static_cast<Eigen::Index>(inputs_.size()), vector.cols());
    if (vector.cols() != vectors_.cols()) throw Error("the vectors differ in length");
    vectors_.row(row) = vector;
  }

  EncoderInputs inputs_;
  std::mutex mutex_;
  Matrix vectors_;
  Rows missing_;
};

}  // namespace fieldmark
