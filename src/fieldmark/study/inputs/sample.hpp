#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/encoder/embedder.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

Embedder open_embedder(const EncoderOptions& options, const Progress& progress);

/// The rows of DATA that a job works on, after `--max-per-class`.
Dataset read_sample(const DataSource& data, const DataOptions& options, const Progress& progress,
                    bool needs_labels = true);

/// Knows the rows of a numeric table by their numbers, in whatever order its rows and columns are.
void hash_table_rows(Dataset& dataset);

/// Fills in the missing hashes of items that have a row of `vectors` each. One whose picture cannot be read
/// loses its file, and is known by its vector.
void hash_with_vectors(std::vector<Item>& items, const MatrixView& vectors, const Progress& progress = {});

/// The options by which the run with this result.json read its data, for reading that again.
DatasetOptions dataset_options_of(const Json& result);

/// Tells the user of the files that were skipped, and stops the job if no other is left.
void report_skipped(const Dataset& dataset, const Progress& progress);

}  // namespace fieldmark
