#pragma once

#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/table.hpp"

namespace fieldmark {

/// The absolute path with its links followed, as far as it exists, and no slash at its end.
Path real_path(const Path& path);

/// Whether `path` is `folder` or lies below it. Both are real paths.
bool is_inside(const Path& path, const Path& folder);

/// Stops a job that would write `output` over the data, one of its images or one of `other_inputs`.
void protect_inputs(const Path& output, const Dataset& dataset, const std::vector<Path>& other_inputs = {});

/// The same for a file, which also needs a place where it can be written. Call it before the work.
void check_output_file(const Path& output, const Dataset& dataset,
                       const std::vector<Path>& other_inputs = {});

/// path, label, split and the user's columns, such that the table is valid DATA when saved as `file`.
Table data_table(const Dataset& dataset, const Path& file);

}  // namespace fieldmark
