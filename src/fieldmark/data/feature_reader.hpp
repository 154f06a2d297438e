#pragma once

#include <map>
#include <memory>

#include "fieldmark/data/column_choice.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/table_reader.hpp"

namespace fieldmark {

/// A table whose features have been taken out as numbers.
struct NumericTable {
  Table rest;  ///< With no repeated header. It lacks the features' cells, unless their text was to be kept.
  std::vector<int> places;  ///< For each column of the file, its place in `rest`, or -1.
  std::shared_ptr<const FeatureColumns> features;
  std::map<int, std::string> faults;  ///< By line: why a row has no numbers.
  std::vector<std::string> notes;
};

/// Passes over the rows twice: to learn which columns are numbers and how they are written, then to read
/// them.
NumericTable read_features(const TableReader& reader, const std::vector<ListedColumn>& listed,
                           bool keeps_text);

}  // namespace fieldmark
