#include "fieldmark/store/link_tree.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/staging.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

// Holds the digest of the tree as it was made, which shows that nobody's work is lost with the tree.
constexpr const char* seal_name = ".fieldmark-links";

std::string digest_of(const Path& folder) {
  std::set<std::string> entries;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().filename() == seal_name) continue;
    const auto type = entry.symlink_status().type();
    entries.insert(fmt::format("{} {}{}\n", static_cast<int>(type),
                               entry.path().lexically_relative(folder).string(),
                               type == std::filesystem::file_type::regular ? sha256_of_file(entry) : ""));
  }
  std::string listing;
  for (const auto& entry : entries) listing += entry;
  return sha256(listing);
}

/// Not hidden, free of what any common file system forbids, and at most `limit` bytes long.
std::string safe_name(std::string_view text, std::size_t limit) {
  std::string name = valid_utf8(text);
  const auto is_unsafe = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' ||
           std::string_view(R"(/\:*?"<>|)").find(letter) != std::string_view::npos;
  };
  std::ranges::replace_if(name, is_unsafe, '_');
  if (name.starts_with('.')) name.front() = '_';
  if (name.size() <= limit) return name;
  while ((static_cast<unsigned char>(name[limit]) & 0xC0U) == 0x80U) --limit;
  return name.substr(0, limit);
}

/// The names in one folder. They differ in more than letter case, which some file systems ignore.
class Names {
 public:
  std::string claim(std::string_view stem, const std::string& extension = "") {
    const std::string safe = safe_name(stem, 200);
    std::string name = safe + extension;
    int& copies = copies_[folded(name)];
    while (!taken_.insert(folded(name)).second)
      name = fmt::format("{} ({}){}", safe, ++copies + 1, extension);
    return name;
  }

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> copies_;
};

std::string extension_of(const Path& file) {
  const std::string extension = file.extension();
  return extension.empty() ? "" : "." + safe_name(extension.substr(1), 20);
}

/// An image in an IDX file has no file to link to, so it gets one.
void add_picture(const Item& item, const Path& folder, Names& names) {
  if (item.stack) {
    const auto* extension = item.stack->channels == 1 ? ".pgm" : ".ppm";
    write_file(folder / names.claim(Path(item.path).filename().string(), extension), picture_bytes(item));
  } else {
    create_symlink(canonical(item.file),
                   folder / names.claim(item.file.stem().string(), extension_of(item.file)));
  }
}

void make_links(const Path& folder, const std::vector<Item>& items) {
  const Classes classes = classes_of(items);
  Names labels;
  std::vector<std::string> class_folders;
  class_folders.reserve(classes.names.size());
  for (const auto& name : classes.names) class_folders.push_back(labels.claim(name));
  const bool has_splits =
      std::ranges::any_of(items, [](const Item& item) { return item.split != Split::none; });
  std::map<Path, Names> names;
  for (std::size_t row = 0; row < items.size(); ++row) {
    const Item& item = items[row];
    if (!has_picture(item)) continue;
    const Split split = has_splits && item.split == Split::none ? Split::train : item.split;
    const Path inner = folder / to_string(split) / class_folders[classes.labels[row]];
    create_directories(inner);
    add_picture(item, inner, names[inner]);
  }
  write_file(folder / seal_name, digest_of(folder));
}

}  // namespace

void check_link_tree(const Path& folder) {
  if (!exists(folder) || (is_directory(folder) && is_empty(folder))) return;
  if (!exists(folder / seal_name))
    throw Error("{} exists and is not a tree of links that fieldmark made; choose a new folder",
                folder.string());
  if (read_file(folder / seal_name) != digest_of(folder)) {
    throw Error(
        "{} has changed since fieldmark made it, so it is not replaced; delete it, or choose a new folder",
        folder.string());
  }
}

void write_link_tree(const Path& folder, const std::vector<Item>& items) {
  check_link_tree(folder);
  Staging staging(folder);
  try {
    make_links(staging.stage(), items);
  } catch (const std::filesystem::filesystem_error& failure) {
    throw Error("cannot make links in {}: {}", folder.string(), failure.code().message());
  }
  staging.commit();
}

}  // namespace fieldmark
