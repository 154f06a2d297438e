#pragma once

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

struct EmbedRequest {
  DataSource data;
  Path output;  ///< F.npy, or empty to write nothing.
  DataOptions data_options;

  static void fields(auto& self, auto&& visit) {
    fields_but(self.data_options, {"features", "individual", "feature-columns"}, visit);
    Machines::fields(self.data_options.machines, visit);
  }
};

struct EmbedResult {
  Matrix vectors;
  Table rows;  ///< What each vector is of, with paths from the working folder.
  Rows source_rows;
  std::vector<SkippedFile> skipped;
  Path rows_file;
};

/// A unit vector per image. Beside the output goes F.rows.csv, which is itself valid DATA.
EmbedResult embed(const EmbedRequest& request, const Progress& progress);

}  // namespace fieldmark
