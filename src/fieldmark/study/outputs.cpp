#include "fieldmark/study/outputs.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/data/idx.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/store/writable.hpp"

namespace fieldmark {
namespace {

std::string path_of(const Item& item, const Path& root, const Path& way_to_root) {
  if (!has_picture(item) || item.held) return item.path;
  const Path file = item.stack ? Path(stack_path(item.stack->file.string(), item.stack_place)) : item.file;
  if (Path(item.path).is_absolute()) return file;
  const Path inside = file.lexically_relative(root);
  return way_to_root == "." ? inside : way_to_root / inside;
}

}  // namespace

Path real_path(const Path& path) {
  // Twice, since "missing/../link" gives "link" the first time.
  const Path real = weakly_canonical(weakly_canonical(absolute(path)));
  return real.has_filename() ? real : real.parent_path();
}

bool is_inside(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

void protect_inputs(const Path& output, const Dataset& dataset, const std::vector<Path>& other_inputs) {
  const Path real = real_path(output);
  if (!exists(real)) return;
  const auto protect = [&](const Path& input) {
    std::error_code absent;
    if (equivalent(real, input, absent)) {
      throw UsageError("{} is an input of this job and would be replaced; choose another output",
                       output.string());
    }
  };
  protect(dataset.source);
  for (const Path& input : other_inputs) protect(input);
  std::set<const ImageStack*> stacks;
  for (const Item& item : dataset.items) {
    if (!item.file.empty()) protect(item.file);
    if (item.stack) stacks.insert(item.stack.get());
  }
  for (const ImageStack* stack : stacks) {
    protect(stack->file);
    protect(idx_label_file(stack->file));
  }
  for (const SkippedFile& file : dataset.skipped) protect(dataset.root / file.path);
}

void check_output_file(const Path& output, const Dataset& dataset, const std::vector<Path>& other_inputs) {
  const Path real = real_path(output);
  // Files are written by renaming, which would put one in the place of a device or a pipe.
  if (!output.has_filename() || (exists(real) && !is_regular_file(real)))
    throw UsageError("the output {} must be a file, not a folder or a device", output.string());
  protect_inputs(output, dataset, other_inputs);
  check_writable(absolute(output).parent_path(), output);
}

Table data_table(const Dataset& dataset, const Path& file) {
  const Path way_to_root = relative(dataset.root, absolute(file).parent_path());
  Table table{.columns = {"path", "label", "split"}};
  // With --label-column, one of the user's own columns may be called "label".
  const Table ours = table;
  for (const std::string& name : dataset.columns)
    table.columns.push_back(ours.find_like({name}).empty() ? name : "given_" + name);
  for (const Item& item : dataset.items) {
    auto& row = table.rows.emplace_back(std::vector{path_of(item, dataset.root, way_to_root), item.label,
                                                    std::string(to_string(item.split))});
    row.insert(row.end(), item.cells.begin(), item.cells.end());
  }
  return table;
}

}  // namespace fieldmark
