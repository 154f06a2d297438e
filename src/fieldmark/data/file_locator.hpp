#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// Finds the files that a table names, though it may have been written on another system.
class FileLocator {
 public:
  explicit FileLocator(Path root) : root_(std::move(root)) {}

  /// Where there is no such file, the path as it is written, from the root.
  Path locate(std::string path);

  /// A sentence on the files that were found under another spelling, or "".
  [[nodiscard]] std::string note() const;

 private:
  struct Folder {
    Path path;
    std::unordered_map<std::string, std::string> names;  ///< By their folded forms; "" where two share one.
  };

  std::optional<Path> find(const Path& file);
  std::optional<Path> find_respelt(const Path& file);
  const Folder& listing_of(const Path& folder);

  Path root_;
  std::unordered_map<std::string, Folder> folders_;  ///< As the table spells them.
  std::size_t respelt_ = 0;
  std::string first_respelt_;
};

}  // namespace fieldmark
