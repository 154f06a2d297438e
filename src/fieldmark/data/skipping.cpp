#include "fieldmark/data/skipping.hpp"

namespace fieldmark {

std::string failure_of(const std::function<void()>& attempt) {
  try {
    attempt();
    return "";
  } catch (const ReadError& failure) {
    return failure.cause();
  } catch (const Error& failure) {
    return failure.what();
  }
}

std::vector<int> skip_items(Dataset& dataset, const std::vector<std::string>& reasons) {
  std::vector<int> rows;
  std::vector<Item> kept;
  for (int row = 0; row < std::ssize(dataset.items); ++row) {
    if (reasons[row].empty()) {
      rows.push_back(row);
      kept.push_back(std::move(dataset.items[row]));
    } else {
      const Item& item = dataset.items[row];
      dataset.skipped.push_back(
          {item.held && item.path.empty() ? fmt::format("image {}", item.source_row) : item.path,
           reasons[row]});
    }
  }
  dataset.items = std::move(kept);
  return rows;
}

}  // namespace fieldmark
