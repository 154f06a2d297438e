#include "fieldmark/data/file_locator.hpp"

#include <algorithm>
#include <climits>

#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

bool is_there(const Path& file) {
  std::error_code ignored;
  return exists(file, ignored);
}

bool is_windows_absolute(std::string_view path) { return path.starts_with("//") || path.find(":/") == 1; }

}  // namespace

Path FileLocator::locate(std::string path) {
  if (path.size() > PATH_MAX) return root_ / path;
  if (path.find('\\') != std::string::npos && !is_there(root_ / path)) std::ranges::replace(path, '\\', '/');
  if (path.find('%') != std::string::npos && !is_there(root_ / path) && is_there(root_ / unescaped(path)))
    path = unescaped(path);
  Path file = root_ / path;
  if (is_there(file)) return file;
  std::optional<Path> found = find_respelt(file);
  // Another machine's path, such as C:/photos/cat/1.jpg, means the longest ending of it that is below the
  // root.
  std::size_t start = 0;
  while (!found && is_windows_absolute(path) &&
         path.find('/', std::max<std::size_t>(start, 2)) != std::string::npos) {
    start = path.find('/', std::max<std::size_t>(start, 2)) + 1;
    found = find(root_ / path.substr(start));
  }
  if (!found) return file;
  if (!found->native().ends_with(std::string_view(path).substr(start)) && respelt_++ == 0)
    first_respelt_ = valid_utf8(path);
  return *std::move(found);
}

std::string FileLocator::note() const {
  if (respelt_ == 0) return "";
  return fmt::format(
      "Paths that fit a file but for letter case or the coding of accents are taken to mean it: {}, first "
      "{}.",
      respelt_, first_respelt_);
}

std::optional<Path> FileLocator::find(const Path& file) { return is_there(file) ? file : find_respelt(file); }

/// Windows and macOS ignore the case of names, and macOS also how their accents are composed.
std::optional<Path> FileLocator::find_respelt(const Path& file) {
  if (!file.has_relative_path()) return std::nullopt;
  const Folder& folder = listing_of(file.parent_path());
  if (folder.names.empty()) return std::nullopt;
  const auto name = folder.names.find(folded(file.filename().native()));
  if (name == folder.names.end()) return std::nullopt;
  Path found = folder.path / (name->second.empty() ? file.filename() : Path(name->second));
  return is_there(found) ? std::optional(std::move(found)) : std::nullopt;
}

const FileLocator::Folder& FileLocator::listing_of(const Path& folder) {
  if (const auto known = folders_.find(folder.native()); known != folders_.end()) return known->second;
  Folder listed{find(folder).value_or("")};
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(listed.path, unreadable)) {
    const std::string name = entry.path().filename();
    if (const auto [place, is_new] = listed.names.try_emplace(folded(name), name); !is_new)
      place->second.clear();
  }
  return folders_[folder.native()] = std::move(listed);
}

}  // namespace fieldmark
