#pragma once

#include <map>
#include <optional>

#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/table.hpp"

namespace fieldmark {

/// A CSV file that is DATA, and what each of its columns is for.
struct Sheet {
  Table table;  ///< With no repeated header.
  std::optional<int> path;
  std::optional<int> label;
  std::optional<int> split;
  std::vector<int> own;  ///< The user's own columns.
  std::shared_ptr<const FeatureColumns> features;
  std::map<int, std::string> faults;  ///< By line: why a row of a numeric table has no numbers.
  std::vector<std::string> notes;
};

Sheet read_sheet(const DataSource& source, const DatasetOptions& options);

}  // namespace fieldmark
