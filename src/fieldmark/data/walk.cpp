#include "fieldmark/data/walk.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Entry = std::filesystem::directory_entry;

/// Left by file managers, archivers and file servers. Some hold thumbnails, which would pass for data.
constexpr auto clutter = std::to_array<std::string_view>(
    {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "system volume information", "lost+found"});

constexpr auto other_names = std::to_array<std::string_view>({"icon", "licence", "license", "readme"});

constexpr auto other_extensions = std::to_array<std::string_view>(
    {".7z",      ".aae",   ".cfg",  ".csv",   ".db",  ".doc", ".docx", ".gz",  ".htm", ".html", ".identifier",
     ".ini",     ".ipynb", ".json", ".jsonl", ".lnk", ".log", ".mat",  ".md",  ".npy", ".npz",  ".onnx",
     ".parquet", ".pkl",   ".pt",   ".py",    ".rar", ".rtf", ".sh",   ".tar", ".tgz", ".toml", ".tsv",
     ".txt",     ".url",   ".xls",  ".xlsx",  ".xml", ".xmp", ".yaml", ".yml", ".zip"});

bool is_among(const auto& names, const Path& name) {
  return std::ranges::count(names, folded(name.string())) > 0;
}

bool is_hidden(const Path& name) { return name.string().starts_with('.') || is_among(clutter, name); }

bool may_be_image(const Path& name) {
  return !is_among(other_extensions, name.extension()) && !is_among(other_names, name);
}

/// A run may be written inside its data, and its thumbnails must not become a class the next time.
bool is_run_folder(const Path& folder) {
  std::error_code ignored;
  return exists(folder / "result.json", ignored) && exists(folder / "images.csv", ignored);
}

std::vector<Entry> sorted_entries(const Path& folder) {
  std::vector<Entry> entries(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(entries, {},
                    [](const Entry& entry) -> const std::string& { return entry.path().native(); });
  return entries;
}

class Walk {
 public:
  /// The folders above the root count as seen: a link to one would bring in everything around the data.
  explicit Walk(Path root) : root_(std::move(root)) {
    for (Path above = canonical(root_); above.has_relative_path();) seen_.insert(above = above.parent_path());
  }

  Listing run() && {
    enter("");
    for (; !links_.empty(); links_.pop_front()) try_to_enter(links_.front());
    std::ranges::sort(listing_.files);
    return std::move(listing_);
  }

 private:
  void try_to_enter(const Path& folder) {
    try {
      if (!is_run_folder(root_ / folder)) enter(folder);
    } catch (const std::filesystem::filesystem_error& failure) {
      listing_.skipped.push_back({folder.string(), "the folder cannot be read: " + failure.code().message()});
    }
  }

  void enter(const Path& folder) {
    if (!seen_.insert(canonical(root_ / folder)).second) {
      listing_.skipped.push_back(
          {folder.string(), "it links to a folder that is already listed, or that holds the data"});
      return;
    }
    for (const Entry& entry : sorted_entries(root_ / folder)) visit(entry, folder / entry.path().filename());
  }

  /// Links wait until last, so that a folder is listed under its own name where it has one.
  void visit(const Entry& entry, const Path& path) {
    if (is_hidden(path.filename())) return;
    std::error_code ignored;  // A broken link passes for a file, and is reported when it is opened.
    if (!entry.is_directory(ignored)) {
      if (may_be_image(path.filename())) listing_.files.push_back(path.string());
    } else if (entry.is_symlink(ignored)) {
      links_.push_back(path);
    } else {
      try_to_enter(path);
    }
  }

  Path root_;
  std::set<Path> seen_;
  std::deque<Path> links_;
  Listing listing_;
};

}  // namespace

Listing walk_folder(const Path& root) {
  try {
    return Walk(root).run();
  } catch (const std::filesystem::filesystem_error& failure) {
    throw Error("cannot read {}: {}", root.string(), failure.code().message());
  }
}

}  // namespace fieldmark
