#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/matrix.hpp"
#include "fieldmark/data/held.hpp"

namespace fieldmark {

enum class Split : std::uint8_t { none, train, val, test };

/// "", "train", "val" or "test".
std::string_view to_string(Split split);

/// The split that a folder or a cell names, in any usual spelling ("Valid", "test_set"); else Split::none.
Split split_named(std::string_view name);

/// The images of one IDX file, in memory.
struct ImageStack {
  Path file;  ///< Absolute.
  int count = 0;
  int height = 0;
  int width = 0;
  int channels = 1;    ///< 1 or 3.
  std::string pixels;  ///< Image by image, row by row, with a pixel's channels together.

  [[nodiscard]] std::string_view image(int place) const {
    const auto size = static_cast<std::size_t>(height) * width * channels;
    return std::string_view(pixels).substr(place * size, size);
  }
};

/// The columns of a table that `--feature-columns` names.
struct FeatureColumns {
  std::vector<std::string> names;
  Matrix values;  ///< By `source_row`. Rows that were skipped hold zeros.
};

/// One labelled image, or one row of a numeric table. Its picture is reached through data/picture.hpp.
struct Item {
  std::string
      path;   ///< As the CSV gave it, or relative to the data folder. May be "" beside the user's vectors.
  Path file;  ///< Where to open it; empty where `path` is, and for an image in an IDX file.
  std::string label;
  Split split = Split::none;
  std::vector<std::string> cells;  ///< One for each of Dataset::columns.
  int source_row = 0;  ///< Its place among all rows of the data, skipped ones too; indexes `--features`.
  std::string hash;    ///< SHA-256 of the content; filled in when the image is first read.
  std::shared_ptr<const ImageStack> stack;  ///< Set in place of `file` for an image in an IDX file.
  int stack_place = 0;                      ///< From 0; `path` ends in it, as in "t10k-images-idx3-ubyte#17".
  std::shared_ptr<const HeldPicture> held;  ///< Set in place of `file` for a picture in the caller's memory.
};

struct SkippedFile {
  std::string path;
  std::string reason;
};

struct Dataset {
  Path source;  ///< The folder or CSV that the user named, absolute; or what held data is called.
  Path root;    ///< The folder that relative paths start from, absolute.
  std::vector<Item> items;
  std::vector<std::string> columns;  ///< The user's own columns: all but path, label, split and features.
  std::vector<SkippedFile> skipped;
  int source_rows = 0;             ///< How many rows the data has, and so how many `--features` must have.
  std::vector<std::string> notes;  ///< What the user should know of how it was read, as whole sentences.
  std::shared_ptr<const FeatureColumns> features;  ///< Set for a numeric table.
  bool is_held = false;  ///< Whether it came from the caller's memory, and so cannot be read again.
};

struct DatasetOptions {
  bool needs_paths = true;  ///< False beside the user's vectors, where a CSV may lack the path column.
  std::string path_column;  ///< "" goes by the usual names, here and for the label.
  std::string label_column;
  std::string feature_columns;  ///< Names, ranges or "all"; "" if the data is not a numeric table.
  std::string individual;       ///< A column that is never a feature.
  bool keeps_text = false;      ///< Whether the features also stay among the user's own columns.
  bool needs_labels = true;     ///< False lets a CSV lack the label column, and keeps rows with no label.
};

/// Lists a folder of class folders, with or without train, val and test above them, or reads a folder of IDX
/// files or a CSV manifest. Opens no image file. Folders are listed in byte order of their paths, manifests
/// in their own order.
Dataset read_dataset(const Path& source, const DatasetOptions& options = {});
Dataset read_dataset(const DataSource& source, const DatasetOptions& options);

/// The files among `paths` and below those that are folders, with no labels, for `predict`.
Dataset list_images(const std::vector<Path>& paths);

/// The classes of some items, sorted by name, and each item's class number.
struct Classes {
  std::vector<std::string> names;
  std::vector<int> labels;
};
Classes classes_of(const std::vector<Item>& items);

}  // namespace fieldmark
