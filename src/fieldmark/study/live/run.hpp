#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/table.hpp"

namespace fieldmark {

// A run may come from someone else, so nothing that it names is taken on trust.

/// A request for a run, file or image that is not there, or is not to be given out.
class NotFound : public Error {
 public:
  using Error::Error;
};

/// Whether the way to `file` takes a link from inside `folder`, a real path, to a place outside it.
bool leaves_by_link(const Path& file, const Path& folder);

/// The run's own files that exist. Throws if one of them is a link that leads out of it.
std::vector<Path> own_files(const Path& folder);

/// Changes whenever one of the run's own files does, but for decisions.json.
std::string run_stamp(const Path& folder);

/// Where a run's data may be.
struct DataPlace {
  Path source;
  Path root;
  bool is_given = false;  ///< By the user, and not by the run.
};

/// A finished run, as it was read.
struct StoredRun {
  /// `other_places` are folders or tables to which its data may have moved.
  StoredRun(Path run_folder, const std::vector<std::string>& other_places);

  /// A cell of images.csv; "" where there is no such column.
  [[nodiscard]] std::string_view cell(int row, std::string_view column) const;

  /// The number in a cell, which must be one of 0 ... `count` - 1.
  [[nodiscard]] int index_in(int row, std::string_view column, std::size_t count) const;

  /// The settings of a part. Throws where the run lacks it.
  [[nodiscard]] const Json& settings(const std::string& part) const;

  /// The hashes of the first `limit` of some rows of images.csv, as short as the viewer has them.
  [[nodiscard]] Json short_hashes(const Rows& rows, std::size_t limit) const;

  Path folder;
  Json result;
  Table images;
  std::vector<DataPlace> places;
};

}  // namespace fieldmark
