#include "fieldmark/encoder/cache.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "fieldmark/base/descriptor.hpp"
#include "fieldmark/base/error.hpp"
#include "fieldmark/base/hash.hpp"

namespace fieldmark {
namespace {

constexpr int patience_ms = 60'000;

class DamagedCache : public Error {
 public:
  using Error::Error;
};

/// The statements are fixed, so only a changed schema can make one wrong. A damaged header may also say that
/// the file is only for reading.
bool shows_damage(int status, sqlite3* database, const Path& file) {
  if (status != SQLITE_READONLY)
    return status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR;
  return sqlite3_db_readonly(database, "main") == 1 && access(file.c_str(), W_OK) == 0 &&
         access(file.parent_path().c_str(), W_OK) == 0;
}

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

Cache::Cache(const Path& folder, Progress progress)
    : file_(folder / "cache.sqlite"), progress_(std::move(progress)) {
  std::error_code ignored;  // Opening the database reports it.
  create_directories(folder, ignored);
  mending([&] { open(); });
  report_damage();
}

Cache::Cache() { open(); }

std::optional<std::string> Cache::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  std::optional<std::string> value;
  mending([&] { value = select(key); });
  report_damage();
  return value;
}

void Cache::store(const Entries& entries) {
  const std::scoped_lock lock(mutex_);
  mending([&] { insert(entries); });
}

void Cache::open() {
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

/// SQLite's own way, which unlike deleting the file is safe while other jobs have it open.
void Cache::empty() {
  // A row comes only from a sound database with a table that is not ours. The callback then ends the query.
  const int status = sqlite3_exec(
      database_.get(),
      "SELECT 1 FROM sqlite_master, pragma_quick_check WHERE type = 'table' AND name != 'entries' AND "
      "quick_check = 'ok'",
      [](void*, int, char**, char**) { return 1; }, nullptr, nullptr);
  if (status == SQLITE_ABORT)
    throw Error("{} is another program's database. Set FIELDMARK_CACHE to another folder", file_.string());
  // It may never have been a cache.
  if (status == SQLITE_NOTADB)
    copy_file(file_, file_.string() + ".damaged", std::filesystem::copy_options::overwrite_existing);
  check(sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr));
  execute("VACUUM");
  has_news_ = true;
}

/// Jobs that meet the same damage take turns, and each looks again first, so only one empties the database.
void Cache::mending(const std::function<void()>& action) {
  const auto meets_damage = [](const auto& attempt) {
    try {
      attempt();
      return false;
    } catch (const DamagedCache&) {
      return true;
    }
  };
  if (!meets_damage(action)) return;
  const Descriptor folder(file_.parent_path(), Descriptor::Use::read);
  folder.lock(Descriptor::Lock::exclusive);
  const auto afresh = [&] {
    open();
    action();
  };
  if (!meets_damage(afresh)) return;
  empty();
  afresh();
}

void Cache::report_damage() {
  if (std::exchange(has_news_, false))
    progress_.note(fmt::format("The cache {} was damaged, and is filled again from empty.", file_.string()));
}

void Cache::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  if (file_.empty())
    throw Error("cannot keep vectors in a temporary file: {}. Set TMPDIR", sqlite3_errstr(status));
  const auto cause = fmt::format("cannot use the cache {}: {}", file_.string(), sqlite3_errstr(status));
  if (shows_damage(status, database_.get(), file_))
    throw DamagedCache("{}. Delete its folder: it holds only what can be computed again", cause);
  throw Error("{}. Set FIELDMARK_CACHE to a folder that can be written, on a disk with room", cause);
}

void Cache::execute(const char* sql) { check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

Cache::Statement Cache::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

// A damaged index can lead to the sound row of another key, so the row's own key is read too.
std::optional<std::string> Cache::select(const std::string& key) {
  const Statement query = prepare(
      "SELECT key, checksum, value FROM entries WHERE rowid = (SELECT rowid FROM entries WHERE key = ?)");
  check(bind(query.get(), 1, key));
  const int status = sqlite3_step(query.get());
  check(status);
  if (status != SQLITE_ROW || column(query.get(), 0) != key) return std::nullopt;
  const std::string_view value = column(query.get(), 2);
  if (checksum(value) != column(query.get(), 1)) return std::nullopt;
  return std::string(value);
}

void Cache::insert(const Entries& entries) {
  execute("BEGIN IMMEDIATE");
  try {
    const Statement statement = prepare("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)");
    for (const auto& [key, value] : entries) {
      const std::string sum = checksum(value);
      check(bind(statement.get(), 1, key));
      check(bind(statement.get(), 2, sum));
      check(bind(statement.get(), 3, value));
      check(sqlite3_step(statement.get()));
      check(sqlite3_reset(statement.get()));
    }
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace fieldmark
