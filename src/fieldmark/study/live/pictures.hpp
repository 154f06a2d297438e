#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/study/live/run.hpp"

namespace fieldmark {

/// Finds the images of a run where they are now. It gives only those that images.csv lists, and only with the
/// content that their hash names. It may be called from several threads.
class PictureFinder {
 public:
  explicit PictureFinder(const StoredRun& run);

  /// A JPEG file, `side` long at most and with no metadata. `hash` has 8 digits or more.
  std::string jpeg(std::string_view hash, int side);

  /// Whether the run names any file. One on vectors alone does not.
  [[nodiscard]] bool names_files() const { return !rows_.empty(); }

  /// Whether none of the first few files that it names is found.
  bool has_lost_data();

  /// Where the image of a row of images.csv is now.
  std::optional<Item> find(int row);

 private:
  using ItemsByName = std::multimap<std::string, Item>;

  /// The file of a row, in any format. Throws NotFound with the reason.
  std::string original(int row);

  [[nodiscard]] std::vector<Item> at_listed_path(int row) const;
  std::vector<Item> of_same_name(int row);
  [[nodiscard]] bool may_open(const Path& file) const;

  const StoredRun* run_;
  std::multimap<std::string_view, int> rows_;  ///< By hash.

  std::mutex listing_;
  std::optional<ItemsByName> listed_;  ///< What the data's places hold.
  Stopwatch since_listed_;
  double listing_seconds_ = 0;
};

}  // namespace fieldmark
