#include "fieldmark/data/idx.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/data/walk.hpp"

namespace fieldmark {
namespace {

/// What a name such as "emnist-digits-train-images-idx3-ubyte.gz" says.
struct IdxName {
  std::string prefix;  ///< "emnistdigitstrain": the same for images and their labels.
  bool holds_images = false;
  std::string set;  ///< "emnistdigits"
  Split split = Split::none;
};

std::optional<IdxName> idx_name(const Path& file) {
  const std::string key = name_key(file.filename().string());
  const std::size_t mark = key.rfind("idx");
  if (mark == std::string::npos || file.filename().string().starts_with('.')) return std::nullopt;
  std::string_view ending = std::string_view(key).substr(mark + 3);
  if (ending.ends_with("gz")) ending.remove_suffix(2);
  ending.remove_prefix(std::min(ending.find_first_not_of("1234"), ending.size()));
  if (!ending.empty() && ending != "ubyte" && ending != "int") return std::nullopt;
  const std::string_view start = std::string_view(key).substr(0, mark);
  if (!start.ends_with("images") && !start.ends_with("labels")) return std::nullopt;
  IdxName name{key.substr(0, mark - 6), start.ends_with("images"), key.substr(0, mark - 6)};
  for (const std::string_view word : {"training", "train", "t10k", "test", "validation", "valid", "val"}) {
    if (!name.prefix.ends_with(word)) continue;
    name.set.resize(name.set.size() - word.size());
    name.split = word == "t10k" ? Split::test : split_named(word);
    break;
  }
  return name;
}

/// The files of one kind in a folder, by split and prefix. An unpacked file wins over its gzipped twin.
std::map<std::pair<Split, std::string>, Path> idx_files_in(const Path& folder, bool images) {
  std::map<std::pair<Split, std::string>, Path> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const auto name = idx_name(entry.path());
    if (!name || name->holds_images != images || entry.is_directory(unreadable)) continue;
    Path& chosen = files[{name->split, name->prefix}];
    const auto rank = [](const Path& file) { return std::pair(file.extension() == ".gz", file); };
    if (chosen.empty() || rank(entry.path()) < rank(chosen)) chosen = entry.path();
  }
  return files;
}

bool has_folders_of_images(const Path& folder) {
  return std::ranges::any_of(walk_folder(folder).files,
                             [](const Path& file) { return file.has_parent_path() && !idx_name(file); });
}

void check_one_set(const Path& source, const std::vector<Path>& files) {
  const auto set_of = [](const Path& file) { return idx_name(file).value_or(IdxName()).set; };
  const auto other =
      std::ranges::find_if(files, [&](const Path& file) { return set_of(file) != set_of(files.front()); });
  if (other != files.end())
    throw Error(
        "{} holds IDX files of more than one set, such as {} and {}; give each set a folder of its own",
        source.string(), files.front().filename().string(), other->filename().string());
}

std::vector<int> labels_of(const ImageStack& stack) {
  const Path file = idx_label_file(stack.file);
  if (file.empty())
    throw Error(
        "{} has no file of labels beside it, as train-labels-idx1-ubyte is for train-images-idx3-ubyte",
        stack.file.string());
  std::vector<int> labels = read_idx_labels(file);
  if (std::ssize(labels) != stack.count)
    throw Error("{} has {} labels, but {} has {} images", file.string(), labels.size(), stack.file.string(),
                stack.count);
  return labels;
}

}  // namespace

std::vector<Path> idx_image_files(const Path& path) {
  if (!is_directory(path))
    return idx_name(path).value_or(IdxName()).holds_images ? std::vector{path} : std::vector<Path>();
  auto found = idx_files_in(path, true);
  if (found.empty()) found = idx_files_in(path / "raw", true);  // Where torchvision puts them.
  if (found.empty() || has_folders_of_images(path)) return {};
  std::vector<Path> files;
  files.reserve(found.size());
  for (const auto& [key, file] : found) files.push_back(file);
  return files;
}

Path idx_label_file(const Path& images) {
  const IdxName name = idx_name(images).value_or(IdxName());
  return idx_files_in(images.parent_path(), false)[{name.split, name.prefix}];
}

Dataset read_idx_set(const Path& source, const std::vector<Path>& files) {
  check_one_set(source, files);
  std::vector<std::shared_ptr<const ImageStack>> stacks(files.size());
  parallel_for(files.size(), [&](int index) { stacks[index] = read_image_stack(files[index]); });
  Dataset dataset{.source = source, .root = is_directory(source) ? source : source.parent_path()};
  for (const auto& stack : stacks) {
    const std::vector<int> labels = labels_of(*stack);
    // A lone file is all the data there is, whatever it is called.
    const Split split = files.size() > 1 ? idx_name(stack->file).value_or(IdxName()).split : Split::none;
    add_stack_items(dataset, stack, stack->file.lexically_relative(dataset.root).string());
    for (Item& item : std::span(dataset.items).last(labels.size())) {
      item.label = std::to_string(labels[item.stack_place]);
      item.split = split;
    }
  }
  return dataset;
}

std::string stack_path(const std::string& file, int place) { return fmt::format("{}#{}", file, place); }

void add_stack_items(Dataset& dataset, const std::shared_ptr<const ImageStack>& stack,
                     const std::string& name) {
  dataset.items.reserve(dataset.items.size() + stack->count);
  for (int place = 0; place < stack->count; ++place)
    dataset.items.push_back({.path = stack_path(name, place),
                             .source_row = dataset.source_rows++,
                             .stack = stack,
                             .stack_place = place});
}

void StackLibrary::resolve(Item& item) {
  const std::string& path = item.file.native();
  const std::size_t mark = path.rfind('#');
  if (mark == std::string::npos || !idx_name(path.substr(0, mark))) return;
  int place = 0;
  const auto [end, failure] = std::from_chars(path.data() + mark + 1, path.data() + path.size(), place);
  if (failure != std::errc() || end != path.data() + path.size()) return;
  const auto [found, is_new] = entries_.try_emplace(path.substr(0, mark));
  Entry& entry = found->second;
  if (is_new)
    entry.failure = failure_of([&entry, &file = found->first] { entry.stack = read_image_stack(file); });
  if (!entry.stack) throw Error("{}", entry.failure);
  if (place < 0 || place >= entry.stack->count)
    throw Error("the file holds only images 0 to {}", entry.stack->count - 1);
  item.file.clear();
  item.stack = entry.stack;
  item.stack_place = place;
}

}  // namespace fieldmark
