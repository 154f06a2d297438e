#include "fieldmark/encoder/cache.hpp"

#include <sqlite3.h>

#include <chrono>
#include <thread>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/hash.hpp"

namespace fieldmark {
namespace {

constexpr int patience_ms = 60'000;

/// SQLite does not notice damage inside a value, and a damaged vector would be a wrong result.
std::string checksum(std::string_view value) { return sha256(value).substr(0, 16); }

std::string_view column(sqlite3_stmt* statement, int index) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, index));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, index))};
}

int bind(sqlite3_stmt* statement, int index, const std::string& bytes) {
  return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), nullptr);
}

}  // namespace

Path cache_folder() {
  const auto chosen = environment("FIELDMARK_CACHE");
  return chosen.empty() ? user_cache_folder() / "fieldmark" : Path(chosen);
}

Cache::Cache(const Path& folder) : file_(folder / "cache.sqlite") {
  std::error_code ignored;  // Opening the database reports it.
  create_directories(folder, ignored);
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(file_.c_str(), &opened);
  database_.reset(opened, sqlite3_close);
  check(status);
  check(sqlite3_busy_timeout(opened, patience_ms));
  // Turning WAL on ignores the busy timeout when two processes make the cache at once.
  const auto turn_wal_on = [&] {
    return sqlite3_exec(opened, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
  };
  for (int waited = 0; turn_wal_on() == SQLITE_BUSY && waited < patience_ms; waited += 10) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  execute("PRAGMA synchronous = NORMAL");
  execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, checksum BLOB, value BLOB)");
}

void Cache::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  throw Error("cannot use the cache {}: {}. {}", file_.string(), sqlite3_errstr(status),
              damaged ? "Delete it: it holds only what can be computed again"
                      : "Set FIELDMARK_CACHE to a folder that can be written");
}

void Cache::execute(const char* sql) { check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

Cache::Statement Cache::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

std::optional<std::string> Cache::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const Statement select = prepare("SELECT checksum, value FROM entries WHERE key = ?");
  check(bind(select.get(), 1, key));
  const int status = sqlite3_step(select.get());
  check(status);
  if (status != SQLITE_ROW || checksum(column(select.get(), 1)) != column(select.get(), 0))
    return std::nullopt;
  return std::string(column(select.get(), 1));
}

void Cache::store(const Entries& entries) {
  const std::scoped_lock lock(mutex_);
  execute("BEGIN IMMEDIATE");
  try {
    const Statement insert = prepare("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)");
    for (const auto& [key, value] : entries) {
      const std::string sum = checksum(value);
      check(bind(insert.get(), 1, key));
      check(bind(insert.get(), 2, sum));
      check(bind(insert.get(), 3, value));
      check(sqlite3_step(insert.get()));
      check(sqlite3_reset(insert.get()));
    }
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace fieldmark
