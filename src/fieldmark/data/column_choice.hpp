#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/data/table.hpp"

namespace fieldmark {

/// Its name, or "column 3" where it has none.
std::string column_title(const std::vector<std::string>& columns, int column);

/// The first few of `names`, in quotation marks, for a message.
std::string quoted_names(const std::vector<std::string>& names);

/// Whether `name` is "last" or a whole number.
bool is_column_place(std::string_view name);

/// The column that the user means by a name, a number from 1, or "last".
std::optional<int> column_called(const Table& head, const std::string& name);

/// One of the columns that `--feature-columns` lists.
struct ListedColumn {
  int column = 0;
  bool by_all = false;  ///< Listed only by "all", and so a feature only if it looks like one.
};

/// The columns in `list`, in its order: "all", names, ranges (a:b), patterns (px*) and exclusions (-id), with
/// commas between. Those in `reserved` are passed over, or refused where they are named singly.
std::vector<ListedColumn> listed_columns(const Table& head, const std::string& list,
                                         const std::vector<int>& reserved, const Path& file);

}  // namespace fieldmark
