#include "fieldmark/data/feature_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "fieldmark/data/number.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;

struct Sighting {
  int line = 0;
  std::string cell;
};

/// What the first pass learns of a column.
struct Survey {
  ListedColumn listed;
  std::string title;
  int numbers = 0;
  DecimalMarks marks;
  Sighting first;
  Sighting ambiguous;  ///< One such as "1,234", where there is any.
  bool reads_commas = false;

  void add(const std::string& cell, int line) {
    const WrittenNumber number = read_number(cell);
    numbers += number.is_number() ? 1 : 0;
    marks.learn_from(number);
    if (first.line == 0) first = {line, cell};
    if (number.is_ambiguous() && ambiguous.cell.find(',') == std::string::npos) ambiguous = {line, cell};
  }
};

/// Rows are often numbered class by class, so their numbers would give the label away.
bool is_identifier(const std::string& name) {
  constexpr auto keys =
      std::to_array<std::string_view>({"", "id", "index", "idx", "row", "rownames", "datarow", "unnamed0"});
  const std::string lower = folded(name);
  const bool camel_case = name.size() > 2 &&
                          std::islower(static_cast<unsigned char>(name[name.size() - 3])) != 0 &&
                          (name.ends_with("Id") || name.ends_with("ID"));
  return std::ranges::count(keys, name_key(name)) > 0 || camel_case || lower.ends_with("_id") ||
         lower.ends_with(" id");
}

/// The columns that `export` adds give the label away too.
bool is_from_export(std::string_view name, const Cells& names) {
  constexpr std::string_view prefix = "fieldmark_";
  constexpr auto added =
      std::to_array<std::string_view>({"old_label", "machine_label", "person_label", "confidence"});
  if (std::ranges::count(names, "machine_label") == 0) return false;
  // Ours gave way to a column of the user's with the same name.
  if (std::ranges::count(names, std::string(prefix).append(name)) > 0) return false;
  while (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  return std::ranges::count(added, name) > 0;
}

/// Drops those that "all" listed and that are no measurements, and says which.
void choose_features(std::vector<Survey>& surveys, const Cells& names, int rows,
                     std::vector<std::string>& notes) {
  Cells identifiers;
  Cells others;
  std::erase_if(surveys, [&](const Survey& survey) {
    const std::string& name = names[survey.listed.column];
    if (survey.listed.by_all && is_from_export(name, names)) return true;
    const bool is_numeric = 2 * survey.numbers > rows;
    if (!survey.listed.by_all || (is_numeric && !is_identifier(name))) return false;
    if (is_numeric || !name.empty()) (is_numeric ? identifiers : others).push_back(survey.title);
    return true;
  });
  if (!identifiers.empty())
    notes.push_back(
        fmt::format("Taken for identifiers, not features, unless --feature-columns names them: {}.",
                    quoted_names(identifiers)));
  if (!others.empty())
    notes.push_back(fmt::format("Not used as features, since most of their cells hold no number: {}.",
                                quoted_names(others)));
}

void check_features(const std::vector<Survey>& surveys, const Path& file) {
  if (surveys.empty())
    throw Error("{} has no column of numbers among those that --feature-columns lists", file.string());
  for (const Survey& survey : surveys) {
    if (survey.numbers == 0)
      throw Error(
          R"({}: the column "{}" holds no numbers (line {} has "{}"); leave it out of --feature-columns)",
          file.string(), survey.title, survey.first.line, survey.first.cell);
  }
}

/// A column goes by its own cells, then by those of the others. With nothing to go by, a point is decimal.
void settle_marks(std::vector<Survey>& surveys, const Path& file) {
  const DecimalMarks anywhere{
      std::ranges::any_of(surveys, [](const Survey& survey) { return survey.marks.point; }),
      std::ranges::any_of(surveys, [](const Survey& survey) { return survey.marks.comma; })};
  for (Survey& survey : surveys) {
    const DecimalMarks marks = survey.marks.point || survey.marks.comma ? survey.marks : anywhere;
    survey.reads_commas = marks.comma && !marks.point;
    if (marks.comma == marks.point && survey.ambiguous.cell.find(',') != std::string::npos)
      throw Error(
          R"({}, line {}: the comma in "{}" under "{}" may mark thousands or decimals; save the file with decimal points and no marks for thousands)",
          file.string(), survey.ambiguous.line, survey.ambiguous.cell, survey.title);
  }
}

std::string fault_of(const std::string& cell, const std::string& title, int line) {
  if (is_missing_value(cell)) return fmt::format(R"(line {} has no value under "{}")", line, title);
  return fmt::format(R"(line {} has "{}" under "{}", which is {})", line, cell, title,
                     read_number(cell).is_number() ? "too large for float32" : "not a number");
}

/// Gives why the row cannot be used, or "".
std::string read_row(const Record& row, const std::vector<Survey>& surveys, Eigen::Ref<RowVector> values) {
  for (int feature = 0; feature < std::ssize(surveys); ++feature) {
    const Survey& survey = surveys[feature];
    const std::string& cell = row.cells[survey.listed.column];
    const double value = read_number(cell).value(survey.reads_commas);
    if (std::isnan(value) || std::abs(value) > std::numeric_limits<float>::max()) {
      values.setZero();
      return fault_of(cell, survey.title, row.line);
    }
    values[feature] = static_cast<float>(value);
  }
  return "";
}

/// Gives the columns that stay in `rest`.
Rows lay_out_rest(NumericTable& table, const Cells& names, const std::vector<Survey>& surveys,
                  bool keeps_text) {
  table.places.assign(names.size(), 0);
  for (const Survey& survey : surveys) table.places[survey.listed.column] = keeps_text ? 0 : -1;
  Rows staying;
  for (int column = 0; column < std::ssize(names); ++column) {
    if (table.places[column] < 0) continue;
    table.places[column] = static_cast<int>(staying.size());
    staying.push_back(column);
  }
  table.rest.columns = take(names, staying);
  return staying;
}

}  // namespace

NumericTable read_features(const TableReader& reader, const std::vector<ListedColumn>& listed,
                           bool keeps_text) {
  const Cells names = reader.head().columns;
  std::vector<Survey> surveys;
  surveys.reserve(listed.size());
  for (const ListedColumn& entry : listed) surveys.push_back({entry, column_title(names, entry.column)});
  int rows = 0;
  reader.for_each_row([&](const Record& row) {
    if (row.cells == names) return;
    ++rows;
    for (Survey& survey : surveys) survey.add(row.cells[survey.listed.column], row.line);
  });
  if (rows == 0) throw Error("{} has no rows below its header", reader.file().string());

  NumericTable table;
  choose_features(surveys, names, rows, table.notes);
  check_features(surveys, reader.file());
  settle_marks(surveys, reader.file());
  const Rows staying = lay_out_rest(table, names, surveys, keeps_text);
  FeatureColumns features{Cells(surveys.size()), Matrix(rows, surveys.size())};
  std::ranges::transform(surveys, features.names.begin(), &Survey::title);
  reader.for_each_row([&](const Record& row) {
    if (row.cells == names) return;
    std::string fault = read_row(row, surveys, features.values.row(std::ssize(table.rest.rows)));
    if (!fault.empty()) table.faults[row.line] = std::move(fault);
    table.rest.rows.push_back(take(row.cells, staying));
    table.rest.lines.push_back(row.line);
  });
  table.features = std::make_shared<const FeatureColumns>(std::move(features));
  return table;
}

}  // namespace fieldmark
