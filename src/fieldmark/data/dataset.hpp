#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

enum class Split : std::uint8_t { none, train, val, test };

/// "", "train", "val" or "test".
std::string_view to_string(Split split);

/// The split that a folder or a cell names, in any usual spelling ("Valid", "test_set"); else Split::none.
Split split_named(std::string_view name);

/// One labelled image.
struct Item {
  std::string
      path;   ///< As the CSV gave it, or relative to the data folder. May be "" beside the user's vectors.
  Path file;  ///< Where to open it; empty where `path` is.
  std::string label;
  Split split = Split::none;
  std::vector<std::string> cells;  ///< One for each of Dataset::columns.
  int source_row = 0;  ///< Its place among all rows of the data, skipped ones too; indexes `--features`.
  std::string hash;    ///< SHA-256 of the content; filled in when the image is first read.
};

struct SkippedFile {
  std::string path;
  std::string reason;
};

struct Dataset {
  Path source;  ///< The folder or CSV that the user named, absolute.
  Path root;    ///< The folder that relative paths start from, absolute.
  std::vector<Item> items;
  std::vector<std::string> columns;  ///< The user's own columns: all but path, label and split.
  std::vector<SkippedFile> skipped;
  int source_rows = 0;             ///< How many rows the data has, and so how many `--features` must have.
  std::vector<std::string> notes;  ///< What the user should know of how it was read, as whole sentences.
};

struct DatasetOptions {
  bool needs_paths = true;  ///< False beside the user's vectors, where a CSV may lack the path column.
};

/// Lists a folder of class folders, with or without train, val and test above them, or reads a CSV manifest.
/// Opens no image. Folders are listed in byte order of their paths, manifests in their own order.
Dataset read_dataset(const Path& source, const DatasetOptions& options = {});

/// The files among `paths` and below those that are folders, with no labels, for `predict`.
Dataset list_images(const std::vector<Path>& paths);

/// The classes of some items, sorted by name, and each item's class number.
struct Classes {
  std::vector<std::string> names;
  std::vector<int> labels;
};
Classes classes_of(const std::vector<Item>& items);

}  // namespace fieldmark
