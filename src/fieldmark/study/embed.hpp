#pragma once

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

struct EmbedResult {
  std::size_t images = 0;
  std::size_t dimensions = 0;
  Path rows_file;
};

/// Writes a unit vector per image to `output`, F.npy, and beside it F.rows.csv, which is itself valid DATA.
EmbedResult embed(const Path& data, const Path& output, const DataOptions& options, const Progress& progress);

}  // namespace fieldmark
