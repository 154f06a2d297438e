#pragma once

#include <string>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"

namespace fieldmark {

struct ExportOptions {
  std::string decisions;
  std::string links;
  std::string data;
  bool excel = false;

  static void fields(auto& self, auto&& visit) {
    visit("decisions", self.decisions, "A JSON file of your corrections; by default RUN/decisions.json");
    visit("links", self.links, "Also make this folder, with links to the images sorted by their new labels");
    visit("data", self.data, "Where the run's DATA is now, if it has moved");
    visit("excel", self.excel, "Start the file with a byte order mark, without which Excel garbles accents");
  }
};

struct ExportResult {
  std::size_t rows = 0;
  std::size_t old_labels = 0;
  std::size_t new_labels = 0;
  std::size_t decided_rows = 0;  ///< Those with a person's label.
};

/// Writes the run's data to the CSV file `output`, with its subclasses and a person's decisions as the
/// labels.
ExportResult export_run(const Path& run, const Path& output, const ExportOptions& options,
                        const Progress& progress);

}  // namespace fieldmark
