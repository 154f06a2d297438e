#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fieldmark/base/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace fieldmark {

/// $FIELDMARK_CACHE, else fieldmark/ in the user's cache folder.
Path cache_folder();

/// Bytes by key in SQLite, shared between threads and between processes.
class Cache {
 public:
  using Entries = std::vector<std::pair<std::string, std::string>>;

  explicit Cache(const Path& folder);

  /// Nothing where the key is unknown or its value is damaged.
  std::optional<std::string> find(const std::string& key);

  /// Stores all the entries or none.
  void store(const Entries& entries);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void check(int status) const;
  void execute(const char* sql);
  Statement prepare(const char* sql);

  Path file_;
  std::mutex mutex_;
  std::shared_ptr<sqlite3> database_;
};

}  // namespace fieldmark
