#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace fieldmark {

/// $FIELDMARK_CACHE, else fieldmark/ in the user's cache folder.
Path cache_folder();

/// Bytes by key in SQLite, shared between threads and between processes. A database that proves damaged is
/// emptied, since it holds only what can be computed again.
class Cache {
 public:
  using Entries = std::vector<std::pair<std::string, std::string>>;

  /// `progress` is told of damage, but never from `store`, which runs beside other reports.
  explicit Cache(const Path& folder, Progress progress = {});

  /// One that no one else sees, in a temporary file that goes with it.
  Cache();

  /// Nothing where the key is unknown or its value is damaged.
  std::optional<std::string> find(const std::string& key);

  /// Stores all the entries or none.
  void store(const Entries& entries);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void open();
  void empty();
  void mending(const std::function<void()>& action);
  void report_damage();
  void check(int status) const;
  void execute(const char* sql);
  Statement prepare(const char* sql);
  std::optional<std::string> select(const std::string& key);
  void insert(const Entries& entries);

  Path file_;
  Progress progress_;
  std::mutex mutex_;
  std::shared_ptr<sqlite3> database_;
  bool has_news_ = false;  ///< That it was emptied.
};

}  // namespace fieldmark
