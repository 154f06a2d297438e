#pragma once

#include <cmath>
#include <limits>
#include <string_view>

namespace fieldmark {

/// What a cell is worth under each decimal mark; `none` under one that it cannot have been written with.
struct WrittenNumber {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  double with_point = none;
  double with_comma = none;

  [[nodiscard]] bool is_number() const { return !std::isnan(with_point) || !std::isnan(with_comma); }

  /// As "1,234" is.
  [[nodiscard]] bool is_ambiguous() const { return std::islessgreater(with_point, with_comma); }

  /// `comma` decides only an ambiguous cell.
  [[nodiscard]] double value(bool comma) const {
    return std::isnan(with_point) || (comma && !std::isnan(with_comma)) ? with_comma : with_point;
  }
};

/// Reads a finite number as people and spreadsheets write it: with grouped thousands, a currency or per cent
/// sign, or brackets for a minus. True and false are 1 and 0.
WrittenNumber read_number(std::string_view cell);

/// Whether the cell is empty or says, as "NA" does, that the value is not known.
bool is_missing_value(std::string_view cell);

/// The decimal marks that some cells can only have been written with.
struct DecimalMarks {
  bool point = false;
  bool comma = false;

  void learn_from(const WrittenNumber& number) {
    point = point || (std::isnan(number.with_comma) && !std::isnan(number.with_point));
    comma = comma || (std::isnan(number.with_point) && !std::isnan(number.with_comma));
  }
};

}  // namespace fieldmark
