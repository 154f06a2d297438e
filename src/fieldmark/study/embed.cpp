#include "fieldmark/study/embed.hpp"

#include "fieldmark/data/npy.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/study/sample.hpp"

namespace fieldmark {
namespace {

Table rows_table(const Dataset& dataset, const Path& file) {
  const Path root_from_file = relative(dataset.root, absolute(file).parent_path());
  Table table{.columns = {"path", "label", "split"}};
  table.columns.insert(table.columns.end(), dataset.columns.begin(), dataset.columns.end());
  for (const Item& item : dataset.items) {
    const Path inside = item.file.lexically_relative(dataset.root);
    const Path path = Path(item.path).is_absolute() ? item.file : root_from_file / inside;
    auto& row =
        table.rows.emplace_back(std::vector{path.string(), item.label, std::string(to_string(item.split))});
    row.insert(row.end(), item.cells.begin(), item.cells.end());
  }
  return table;
}

}  // namespace

EmbedResult embed(const Path& data, const Path& output, const DataOptions& options,
                  const Progress& progress) {
  if (output.extension() != ".npy") throw UsageError("the output {} must end in .npy", output.string());
  if (!options.features.empty()) throw UsageError("embed makes vectors, so it takes no --features");
  const Path rows_file = Path(output).replace_extension(".rows.csv");
  Dataset dataset = read_sample(data, options, progress);
  protect_inputs(output, dataset);
  protect_inputs(rows_file, dataset);

  const Matrix vectors = open_embedder(options, progress).embed_images(dataset);
  report_skipped(dataset, progress);
  write_npy(output, vectors);
  write_file(rows_file, to_csv(rows_table(dataset, rows_file)));
  return {dataset.items.size(), static_cast<std::size_t>(vectors.cols()), rows_file};
}

}  // namespace fieldmark
