#pragma once

#include <map>
#include <string>
#include <vector>

#include "fieldmark/data/idx_file.hpp"

namespace fieldmark {

/// The files of IDX images that `path` is or holds, going by their names: training files first, and one of
/// each that is there both gzipped and unpacked. None in a folder that also has folders of other images.
std::vector<Path> idx_image_files(const Path& path);

/// The labels beside a file of images; empty if there are none.
Path idx_label_file(const Path& images);

/// An item for each image in `files`, which `idx_image_files` found at `source`.
Dataset read_idx_set(const Path& source, const std::vector<Path>& files);

/// The path of one image in an IDX file.
std::string stack_path(const std::string& file, int place);

/// Adds an item with no label for each image. `name` is how their paths name the file.
void add_stack_items(Dataset& dataset, const std::shared_ptr<const ImageStack>& stack,
                     const std::string& name);

/// The IDX files that the rows of a CSV file point into. Each is read once.
class StackLibrary {
 public:
  /// Where the item's `file` is a `stack_path`, gives it its `stack` instead.
  void resolve(Item& item);

 private:
  struct Entry {
    std::shared_ptr<const ImageStack> stack;
    std::string failure;
  };
  std::map<Path, Entry> entries_;
};

}  // namespace fieldmark
