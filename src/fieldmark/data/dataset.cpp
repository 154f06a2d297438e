#include "fieldmark/data/dataset.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/folders.hpp"
#include "fieldmark/data/idx.hpp"
#include "fieldmark/data/labels.hpp"
#include "fieldmark/data/manifest.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/data/walk.hpp"

namespace fieldmark {
namespace {

constexpr auto split_spellings =
    std::to_array<std::pair<std::string_view, Split>>({{"train", Split::train},
                                                       {"training", Split::train},
                                                       {"val", Split::val},
                                                       {"valid", Split::val},
                                                       {"validate", Split::val},
                                                       {"validation", Split::val},
                                                       {"dev", Split::val},
                                                       {"test", Split::test},
                                                       {"testing", Split::test}});

/// Throws where `path` cannot be reached, and says what was `wanted` there.
bool is_folder(const Path& path, std::string_view wanted) {
  std::error_code failure;
  const bool folder = is_directory(path, failure);
  if (failure) throw Error("cannot read {}: {}; give {}", path.string(), failure.message(), wanted);
  return folder;
}

void add_unlabelled(Dataset& dataset, const Path& file) {
  dataset.items.push_back(
      {.path = file.string(), .file = dataset.root / file, .source_row = dataset.source_rows++});
}

void add_folder(Dataset& dataset, const Path& folder) {
  const Listing listing = walk_folder(folder);
  for (const std::string& file : listing.files) add_unlabelled(dataset, folder / file);
  for (const auto& [path, reason] : listing.skipped)
    dataset.skipped.push_back({(folder / path).string(), reason});
}

void add_stacks(Dataset& dataset, const std::vector<Path>& files) {
  for (const Path& file : files) add_stack_items(dataset, read_image_stack(file), file.string());
}

void refuse_column_options(const Path& source, const DatasetOptions& options) {
  if (!options.feature_columns.empty() || !options.path_column.empty() || !options.label_column.empty())
    throw UsageError(
        "--feature-columns, --path-column and --label-column are for a CSV file, which {} is not",
        source.string());
}

Dataset read_as_spelt(const Path& source, const DatasetOptions& options) {
  const bool folder =
      is_folder(source, "a folder of class folders, or a CSV file with path and label columns");
  // A file may be a link into a store, while its paths start from where the link is.
  const Path place =
      folder ? canonical(source) : canonical(absolute(source).parent_path()) / source.filename();
  const std::vector<Path> stacks = idx_image_files(place);
  if (!folder && stacks.empty()) return read_manifest({place}, options);
  refuse_column_options(source, options);
  return stacks.empty() ? read_class_folders(place) : read_idx_set(place, stacks);
}

}  // namespace

std::string_view to_string(Split split) {
  constexpr std::array<std::string_view, 4> names{"", "train", "val", "test"};
  return names.at(static_cast<std::size_t>(split));
}

Split split_named(std::string_view name) {
  const std::string key = name_key(name);
  for (const auto& [spelling, split] : split_spellings) {
    if (!key.starts_with(spelling)) continue;
    const std::string_view rest = std::string_view(key).substr(spelling.size());
    if (rest.empty() || rest == "set" || rest == "data" || rest == "images") return split;
  }
  return Split::none;
}

Dataset read_dataset(const Path& source, const DatasetOptions& options) {
  return read_dataset(DataSource{source}, options);
}

Dataset read_dataset(const DataSource& source, const DatasetOptions& options) {
  Dataset dataset = source.held ? read_manifest(source, options) : read_as_spelt(source.path, options);
  unify_labels(dataset);
  return dataset;
}

Dataset list_images(const std::vector<Path>& paths) {
  const Path here = std::filesystem::current_path();
  Dataset dataset{.source = here, .root = here};
  for (const Path& path : paths) {
    const bool folder = is_folder(path, "an image file or a folder of them");
    if (const auto stacks = idx_image_files(path); !stacks.empty()) {
      add_stacks(dataset, stacks);
    } else if (folder) {
      add_folder(dataset, path);
    } else {
      add_unlabelled(dataset, path);
    }
  }
  if (dataset.items.empty())
    throw Error("there are no images in {}", paths.size() == 1 ? paths[0].string() : "the folders given");
  return dataset;
}

Classes classes_of(const std::vector<Item>& items) {
  std::map<std::string_view, int> numbers;
  for (const Item& item : items) numbers.try_emplace(item.label);
  Classes classes;
  for (auto& [name, number] : numbers) {
    number = static_cast<int>(classes.names.size());
    classes.names.emplace_back(name);
  }
  for (const Item& item : items) classes.labels.push_back(numbers[item.label]);
  return classes;
}

}  // namespace fieldmark
