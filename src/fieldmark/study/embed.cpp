#include "fieldmark/study/embed.hpp"

#include "fieldmark/data/npy.hpp"
#include "fieldmark/study/outputs.hpp"
#include "fieldmark/study/sample.hpp"

namespace fieldmark {

EmbedResult embed(const Path& data, const Path& output, const DataOptions& options,
                  const Progress& progress) {
  if (output.extension() != ".npy") throw UsageError("the output {} must end in .npy", output.string());
  const Path rows_file = Path(output).replace_extension(".rows.csv");
  Dataset dataset = read_sample(data, options, progress);
  check_output_file(output, dataset);
  check_output_file(rows_file, dataset);

  const Matrix vectors = open_embedder(options, progress).embed_images(dataset);
  report_skipped(dataset, progress);
  write_npy(output, vectors);
  write_file(rows_file, to_csv(data_table(dataset, rows_file)));
  return {dataset.items.size(), static_cast<std::size_t>(vectors.cols()), rows_file};
}

}  // namespace fieldmark
