#include "fieldmark/data/column_choice.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

/// A comma parts two entries unless it belongs to the name of a column.
std::vector<std::string> entries_of(std::string_view list, const Table& head) {
  std::vector<std::string> entries;
  while (!list.empty()) {
    std::size_t end = std::min(list.find(','), list.size());
    for (const std::string& name : head.columns) {
      if (name.size() > end && list.starts_with(name) &&
          (list.size() == name.size() || list[name.size()] == ','))
        end = name.size();
    }
    if (std::string entry = tidy_spaces(list.substr(0, end)); !entry.empty())
      entries.push_back(std::move(entry));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return entries;
}

Rows columns_between(int first, int last) {
  Rows columns = all_rows(std::abs(last - first) + 1);
  for (int& column : columns) column = first + (last < first ? -column : column);
  return columns;
}

Rows range_of(const Table& head, const std::string& entry) {
  for (const std::string_view mark : {":", "..", "-"}) {
    for (auto place = entry.find(mark); place != std::string::npos; place = entry.find(mark, place + 1)) {
      const auto first = column_called(head, tidy_spaces(entry.substr(0, place)));
      const auto last = column_called(head, tidy_spaces(entry.substr(place + mark.size())));
      if (first && last) return columns_between(*first, *last);
    }
  }
  return {};
}

Rows matches_of(const Table& head, const std::string& pattern) {
  Rows columns = all_rows(head.columns.size());
  std::erase_if(columns, [&](int column) {
    return fnmatch(pattern.c_str(), head.columns[column].c_str(), FNM_CASEFOLD) != 0;
  });
  return columns;
}

/// Loose matching of names comes last, since it would take "1-5" for "15".
Rows columns_of(const Table& head, const std::string& entry, const Path& file) {
  if (const auto exact = head.find(entry)) return {*exact};
  Rows columns = entry.find('*') != std::string::npos ? matches_of(head, entry) : range_of(head, entry);
  if (!columns.empty()) return columns;
  if (const auto column = column_called(head, entry)) return {*column};
  throw UsageError(R"(--feature-columns lists "{}", but {} has the columns {})", entry, file.string(),
                   quoted_names(head.columns));
}

}  // namespace

std::string column_title(const std::vector<std::string>& columns, int column) {
  return columns[column].empty() ? fmt::format("column {}", column + 1) : columns[column];
}

std::string quoted_names(const std::vector<std::string>& names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 20);
  return fmt::format(R"("{}"{})", fmt::join(std::span(names).first(shown), R"(", ")"),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

bool is_column_place(std::string_view name) {
  return name == "last" || (!name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos);
}

std::optional<int> column_called(const Table& head, const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (const auto exact = head.find(name)) return exact;
  if (!is_column_place(name)) {
    const bool has_letters = name_key(name).find_first_not_of("0123456789") != std::string::npos;
    const std::vector<int> like = head.find_like({name});
    return has_letters && like.size() == 1 ? std::optional(like.front()) : std::nullopt;
  }
  int number = name == "last" ? static_cast<int>(head.columns.size()) : 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number >= 1 && number <= std::ssize(head.columns) ? std::optional(number - 1) : std::nullopt;
}

std::vector<ListedColumn> listed_columns(const Table& head, const std::string& list,
                                         const std::vector<int>& reserved, const Path& file) {
  std::vector<ListedColumn> listed;
  std::vector<bool> named(head.columns.size());
  std::vector<bool> passed_over(head.columns.size());
  for (const int column : reserved) passed_over[column] = true;
  for (const std::string& entry : entries_of(list, head)) {
    if (entry.starts_with('-') && !head.find(entry)) {
      for (const int column : columns_of(head, entry.substr(1), file)) passed_over[column] = true;
      continue;
    }
    const bool is_all = folded(entry) == "all";
    const Rows columns = is_all ? all_rows(head.columns.size()) : columns_of(head, entry, file);
    if (!is_all && columns.size() == 1 && std::ranges::count(reserved, columns[0]) > 0)
      throw UsageError(R"(--feature-columns lists "{}", which is the label, path, split or individual)",
                       entry);
    for (const int column : columns) {
      listed.push_back({column});
      named[column] = named[column] || !is_all;
    }
  }
  std::vector<ListedColumn> kept;
  for (const ListedColumn& entry : listed) {
    if (!passed_over[entry.column]) kept.push_back({entry.column, !named[entry.column]});
    passed_over[entry.column] = true;
  }
  return kept;
}

}  // namespace fieldmark
