#pragma once

#include <map>
#include <string>
#include <vector>

#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/table.hpp"

namespace fieldmark {

/// Cells for images.csv by column name, with one for each item of the dataset.
using Columns = std::map<std::string, std::vector<std::string>>;

/// The columns of images.csv that come before the user's own.
const std::vector<std::string>& run_columns();

/// The name that one of the user's columns has in images.csv: its own, unless that is taken.
std::string stored_column_name(const std::string& name);

/// A row per item. A part's columns that `fresh` lacks come from `earlier`, which may be empty, and rows that
/// only that part knows stay too.
Table image_table(const Dataset& dataset, const Columns& fresh, const Table& earlier);

}  // namespace fieldmark
