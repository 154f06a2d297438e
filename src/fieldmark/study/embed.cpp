#include "fieldmark/study/embed.hpp"

#include "fieldmark/base/staging.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/inputs/views.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {

EmbedResult embed(const EmbedRequest& request, const Progress& progress) {
  const auto& [data, output, options] = request;
  const bool writes = !output.empty();
  if (writes && output.extension() != ".npy")
    throw UsageError("the output {} must end in .npy", output.string());
  EmbedResult result{.rows_file = writes ? rows_file_of(output) : Path()};
  Dataset dataset = read_sample(data, options, progress, writes || !data.held);
  if (writes) {
    check_output_file(output, dataset);
    check_output_file(result.rows_file, dataset);
  }

  result.vectors = open_embedder(options, progress).embed_images(dataset);
  report_skipped(dataset, progress);
  result.rows = data_table(dataset, "rows.csv");
  result.source_rows = source_rows_of(dataset);
  result.skipped = dataset.skipped;
  if (writes) {
    Staging staging(output);
    write_npy(staging.stage(), result.vectors);
    write_file(staging.stage(result.rows_file.filename()), to_csv(data_table(dataset, result.rows_file)));
    staging.commit();
  }
  return result;
}

}  // namespace fieldmark
