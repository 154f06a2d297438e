#include "fieldmark/base/staging.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <sstream>

#include "fieldmark/base/hash.hpp"

// The hidden folder holds a lock, the new files, and during a commit of several its plan. The plan appears
// in one rename, once all else is on the disk. Before that the old files stand; after it the new ones will.

namespace fieldmark {
namespace {

namespace fs = std::filesystem;
using Use = Descriptor::Use;

constexpr const char* lock_name = "lock";
constexpr const char* plan_name = "plan";
constexpr const char* new_name = "new";

/// The same each time, so that what stopped jobs leave cannot pile up.
Path hidden_folder(const Path& output) {
  return output.parent_path() / fmt::format(".fieldmark-{:.8}.partial", sha256(output.filename().string()));
}

bool is_hidden_folder(const Path& name) {
  return name.native().starts_with(".fieldmark-") && name.native().ends_with(".partial");
}

bool is_there(const Path& path) { return exists(symlink_status(path)); }

bool is_folder(const Path& path) { return is_directory(symlink_status(path)); }

bool leads_out_of(const Path& folder, const Path& file) {
  const Path real = canonical(folder);
  return std::ranges::mismatch(real, weakly_canonical(absolute(file).parent_path())).in1 != real.end();
}

/// A folder that may be written but not listed cannot be opened for this.
void sync_folder(const Path& folder) {
  if (access(folder.c_str(), R_OK) == 0) Descriptor(folder, Use::read).sync();
}

void require_writable(const Path& folder) {
  if (access(folder.c_str(), W_OK | X_OK) != 0)
    throw fs::filesystem_error("", std::error_code(errno, std::generic_category()));
}

/// So that whoever may write to `folder` can clear away `path`. Only its maker can do this, and needs to.
void share_like(const Path& folder, const Path& path) {
  std::error_code ignored;
  permissions(path, status(folder).permissions() | fs::perms::owner_all, ignored);
}

void writing(const Path& file, const auto& action) {
  try {
    action();
  } catch (const fs::filesystem_error& failure) {
    throw write_failure(file, failure.code());
  }
}

}  // namespace

Staging::Staging(const Path& output)
    : output_(output),
      folder_(output.has_parent_path() ? output.parent_path() : "."),
      hidden_(hidden_folder(output)) {
  writing(output_, [&] {
    create_directories(folder_);
    try {
      take_turn();
      if (is_committing(output_)) {
        read_plan();
        follow_plan();
      }
      clear();
    } catch (const fs::filesystem_error& failure) {
      if (failure.code() != std::errc::permission_denied || !is_there(hidden_)) throw;
      throw Error("cannot write {}: another user's job has left {}, which that user must delete",
                  output_.string(), hidden_.string());
    }
  });
}

// What cannot be cleared away now is left for the next time.
Staging::~Staging() {
  std::error_code ignored;
  if (exists(hidden_ / plan_name, ignored)) return;
  try {
    clear();
  } catch (const fs::filesystem_error&) {
    return;
  }
  remove(hidden_ / lock_name, ignored);
  lock_.reset();
  remove(hidden_, ignored);
}

/// Whoever is done deletes the lock and its folder, so one who has waited for it starts again.
void Staging::take_turn() {
  constexpr int most_attempts = 100;
  for (int attempts = 0; !lock_ || !lock_->is_in_place();) {
    lock_.reset();
    if (is_symlink(hidden_)) throw Error("{} is a link, and is not followed; delete it", hidden_.string());
    try {
      if (create_directory(hidden_)) share_like(folder_, hidden_);
      lock_.emplace(hidden_ / lock_name, Use::write).lock(Descriptor::Lock::exclusive);
      share_like(folder_, hidden_ / lock_name);
    } catch (const fs::filesystem_error& failure) {
      const bool vanished =
          failure.code() == std::errc::no_such_file_or_directory || failure.code() == std::errc::file_exists;
      if (vanished && ++attempts < most_attempts) continue;
      std::error_code ignored;
      if (is_directory(hidden_, ignored)) remove(hidden_, ignored);
      throw;
    }
  }
}

void Staging::clear() const {
  for (const Path& entry : std::vector<Path>(fs::directory_iterator(hidden_), {})) {
    // NFS keeps a deleted file that is still open under a name with a dot.
    if (entry.filename() != lock_name && !entry.filename().native().starts_with('.')) remove_all(entry);
  }
}

Path Staging::stage() { return stage(output_.filename()); }

Path Staging::stage(const Path& name) {
  writing(output_, [&] {
    if (create_directory(hidden_ / new_name)) share_like(folder_, hidden_ / new_name);
  });
  changes_.insert(name == output_.filename() ? changes_.begin() : changes_.end(), {name});
  return hidden_ / new_name / name;
}

void Staging::discard(const Path& name) {
  if (is_there(folder_ / name)) changes_.push_back({name, true});
}

void Staging::commit() {
  for (const Change& change : changes_)
    writing(output_.parent_path() / change.name, [&] { prepare(change); });
  writing(output_, [&] {
    const bool is_one_rename = changes_.size() == 1 && !is_folder(hidden_ / new_name / changes_[0].name);
    if (is_one_rename) return move_in();
    write_plan();
    follow_plan();
  });
}

bool Staging::is_committing(const Path& output) {
  std::error_code absent;
  return exists(hidden_folder(output) / plan_name, absent);
}

/// Does all that is likely to fail, while nothing has changed yet.
void Staging::prepare(const Change& change) const {
  const Path staged = hidden_ / new_name / change.name;
  if (is_folder(folder_ / change.name) && !is_folder(staged))
    throw fs::filesystem_error("", std::make_error_code(std::errc::is_a_directory));
  create_directories((folder_ / change.name).parent_path());
  require_writable((folder_ / change.name).parent_path());
  if (is_folder(folder_ / change.name)) require_writable(folder_ / change.name);
  if (change.deletes) return;
  // A folder may hold so many files that a wait for each would take minutes.
  const Descriptor written(staged, Use::read);
  is_folder(staged) ? written.sync_disk() : written.sync();
}

/// Each change is a plus or a minus, its name, and a zero byte.
void Staging::write_plan() const {
  std::string plan;
  std::set<Path> folders{folder_, hidden_};
  for (const auto& [name, deletes] : changes_) {
    plan += (deletes ? '-' : '+') + name.native() + '\0';
    if (!deletes) folders.insert({hidden_ / new_name, (hidden_ / new_name / name).parent_path()});
  }
  const Path draft = hidden_ / "draft";
  Descriptor written(draft, Use::rewrite);
  written.write(plan);
  written.sync();
  written.close();
  for (const Path& folder : folders) sync_folder(folder);
  rename(draft, hidden_ / plan_name);
  Descriptor(hidden_, Use::read).sync();
}

/// The folder may have come from someone else.
void Staging::read_plan() {
  std::istringstream plan(read_file(hidden_ / plan_name));
  for (std::string entry; std::getline(plan, entry, '\0');) {
    const Path name = entry.empty() ? "" : entry.substr(1);
    if (!name.has_filename() || leads_out_of(folder_, folder_ / name) ||
        leads_out_of(hidden_, hidden_ / new_name / name))
      throw Error("{} is damaged; delete it, and run the job again", hidden_.string());
    changes_.push_back({name, entry.front() == '-'});
  }
}

/// May be stopped and done again. No new file is in place before all the old ones that it does not replace in
/// that same step are gone.
void Staging::move_in() {
  std::set<Path> folders{folder_};
  for (std::size_t index = 0; index < changes_.size(); ++index) {
    const auto& [name, deletes] = changes_[index];
    const Path staged = hidden_ / new_name / name;
    if (!is_there(folder_ / name)) continue;
    if (is_folder(staged)) {
      rename(folder_ / name, hidden_ / fmt::format("old-{}", index));
    } else if (deletes || (index > 0 && is_there(staged))) {
      remove(folder_ / name);
    }
    folders.insert((folder_ / name).parent_path());
  }
  for (const Change& change : changes_) {
    if (const Path staged = hidden_ / new_name / change.name; is_there(staged)) {
      rename(staged, folder_ / change.name);
      folders.insert((folder_ / change.name).parent_path());
    }
  }
  for (const Path& folder : folders) sync_folder(folder);
  changes_.clear();
}

void Staging::follow_plan() {
  move_in();
  remove(hidden_ / plan_name);
  // A plan that came back after a power cut would move in the next job's unfinished files.
  Descriptor(hidden_, Use::read).sync();
  clear();
}

bool is_staged(const Path& file) { return std::ranges::any_of(file, is_hidden_folder); }

void write_staged(const Path& file, const std::vector<std::string_view>& pieces) {
  writing(file, [&] {
    create_directories(file.parent_path());
    Descriptor written(file, Use::rewrite);
    for (const std::string_view piece : pieces) written.write(piece);
    written.close();
  });
}

Error write_failure(const Path& file, std::error_code cause) {
  Path shown;
  bool was_hidden = false;
  for (const Path& step : file) {
    if (!was_hidden && !is_hidden_folder(step)) shown /= step;
    was_hidden = is_hidden_folder(step);
  }
  return Error("cannot write {}: {}", shown.string(), cause.message());
}

}  // namespace fieldmark
