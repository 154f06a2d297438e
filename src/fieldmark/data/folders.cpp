#include "fieldmark/data/folders.hpp"

#include <algorithm>
#include <map>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/data/walk.hpp"

namespace fieldmark {
namespace {

/// The folders on the way to a file, from the top.
std::vector<std::string> folders_of(const std::string& file) {
  std::vector<std::string> folders;
  for (std::size_t start = 0, end = 0; (end = file.find('/', start)) != std::string::npos; start = end + 1)
    folders.push_back(file.substr(start, end - start));
  return folders;
}

/// The folders at the top that hold images. One is nested if most of its images are in folders of their own.
struct TopFolders {
  int splits = 0;  ///< Named like a split.
  int nested_splits = 0;
  int others = 0;
  int nested_others = 0;
};

TopFolders count_top_folders(const std::vector<std::string>& files) {
  std::map<std::string, int> nested_less_loose;
  for (const std::string& file : files) {
    const auto folders = folders_of(file);
    if (!folders.empty()) nested_less_loose[folders[0]] += folders.size() > 1 ? 1 : -1;
  }
  TopFolders top;
  for (const auto& [name, balance] : nested_less_loose) {
    const bool is_split = split_named(name) != Split::none;
    ++(is_split ? top.splits : top.others);
    if (balance >= 0) ++(is_split ? top.nested_splits : top.nested_others);
  }
  return top;
}

/// A name is not enough: "train" is a class beside "bus" and "car", and "valid" beside "invalid".
bool has_split_folders(const std::vector<std::string>& files) {
  const TopFolders top = count_top_folders(files);
  if (top.nested_splits == 0) return top.splits > 0 && top.others == 0;
  const bool one_class_among_others = top.splits == 1 && top.nested_others >= 2;
  return !one_class_among_others;
}

void add_file(Dataset& dataset, const std::string& file, bool has_splits) {
  const auto folders = folders_of(file);
  const std::size_t class_depth = has_splits ? 1 : 0;
  const Split split = has_splits && !folders.empty() ? split_named(folders[0]) : Split::none;
  if (has_splits && split == Split::none) {
    dataset.skipped.push_back({file, "it is outside the train, val and test folders"});
  } else if (folders.size() <= class_depth) {
    dataset.skipped.push_back({file, "it is not in a class folder, so it has no label"});
  } else {
    dataset.items.push_back({.path = file,
                             .file = dataset.root / file,
                             .label = folders[class_depth],
                             .split = split,
                             .source_row = dataset.source_rows++});
  }
}

/// An archive often unpacks into a folder around the one that holds the classes.
void note_outer_folder(Dataset& dataset) {
  const std::string& label = dataset.items.front().label;
  const auto is_inside = [&](const Item& item) {
    return item.label == label && folders_of(item.path).size() > 1;
  };
  if (std::ranges::all_of(dataset.items, is_inside))
    dataset.notes.push_back(fmt::format(
        R"(All images are read as the one class "{}". If the folders inside it are the classes, give that folder as DATA.)",
        valid_utf8(label)));
}

std::string what_is_wrong(const Listing& listing) {
  if (!listing.files.empty()) return "has images but no class folders";
  if (listing.skipped.empty()) return "holds no images";
  return fmt::format("holds no images that can be listed ({}: {})", listing.skipped[0].path,
                     listing.skipped[0].reason);
}

}  // namespace

Dataset read_class_folders(const Path& root) {
  const Listing listing = walk_folder(root);
  Dataset dataset{.source = root, .root = root, .skipped = listing.skipped};
  const bool has_splits = has_split_folders(listing.files);
  for (const std::string& file : listing.files) add_file(dataset, file, has_splits);
  if (dataset.items.empty())
    throw Error(
        "{} {}: put each class's images in a folder named after it, as in cat/1.jpg or train/cat/1.jpg, or "
        "give a CSV file with path and label columns",
        root.string(), what_is_wrong(listing));
  if (!has_splits) note_outer_folder(dataset);
  return dataset;
}

}  // namespace fieldmark
