#include "fieldmark/data/split.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/matrix.hpp"

namespace fieldmark {
namespace {

constexpr double held_out_share = 0.25;
constexpr int fewest_training_individuals = 2;

/// Sorts as a seeded shuffle would, whatever the other items are. Each `purpose` has a shuffle of its own.
std::string lottery_ticket(const Item& item, std::string_view purpose, std::uint64_t seed) {
  const std::string name = item.path.empty() ? std::to_string(item.source_row) : item.path;
  // The name and label only break ties between copies of one image.
  return sha256(fmt::format("{} {} {}", purpose, seed, item.hash.empty() ? name : item.hash)) + name +
         item.label;
}

std::vector<Rows> group_individuals(std::size_t count, std::span<const int> individuals) {
  if (!individuals.empty() && individuals.size() != count)
    throw Error("{} individuals were given for {} images", individuals.size(), count);
  std::map<int, Rows> numbered;
  std::vector<Rows> groups;
  for (int row = 0; std::cmp_less(row, count); ++row) {
    (individuals.empty() || individuals[row] < 0 ? groups.emplace_back() : numbered[individuals[row]])
        .push_back(row);
  }
  for (auto& [number, members] : numbered) groups.push_back(std::move(members));
  return groups;
}

bool names_split(const std::vector<Item>& items, Split split) {
  return std::ranges::find(items, split, &Item::split) != items.end();
}

/// Items with no split follow their individual: to test before val, and to val before train.
void fill_unnamed(std::vector<Item>& items, const Rows& individual) {
  Split side = Split::train;
  for (const int row : individual) side = std::max(side, items[row].split);
  for (const int row : individual) {
    if (items[row].split == Split::none) items[row].split = side;
  }
}

std::vector<Rows> shuffled(std::vector<Rows> individuals, const std::vector<Item>& items,
                           std::uint64_t seed) {
  std::vector<std::pair<std::string, Rows>> drawn;
  for (Rows& members : individuals) {
    std::vector<std::string> tickets;
    for (const int row : members) tickets.push_back(lottery_ticket(items[row], "hold out", seed));
    // Hashed again, because the least of many tickets would put large individuals first.
    const std::string least = std::ranges::min(tickets);
    drawn.emplace_back(sha256(least.substr(0, 64)) + least, std::move(members));
  }
  std::ranges::sort(drawn);
  std::ranges::transform(drawn, individuals.begin(), [](auto& entry) { return std::move(entry.second); });
  return individuals;
}

struct Tally {
  int images = 0;
  int held_out = 0;
  int training_individuals = 0;

  /// How far the share held out would be from its aim with `more` images.
  [[nodiscard]] double miss(int more) const {
    return std::abs(held_out + more - held_out_share * images) / images;
  }
};

/// How many images an individual has in each class.
std::map<int, int> images_by_class(const Rows& individual, const Classes& classes) {
  std::map<int, int> counts;
  for (const int row : individual) ++counts[classes.labels[row]];
  return counts;
}

/// Holds an individual out if that brings its classes nearer their aim and leaves each enough to train on.
bool try_to_hold_out(const std::map<int, int>& counts, std::vector<Tally>& tallies) {
  double gain = 0;
  for (const auto& [label, count] : counts) {
    if (tallies[label].training_individuals <= fewest_training_individuals) return false;
    gain += tallies[label].miss(0) - tallies[label].miss(count);
  }
  if (gain <= 0) return false;
  for (const auto& [label, count] : counts) {
    tallies[label].held_out += count;
    --tallies[label].training_individuals;
  }
  return true;
}

void hold_out(std::vector<Item>& items, const std::vector<Rows>& individuals) {
  const Classes classes = classes_of(items);
  std::vector<Tally> tallies(classes.names.size());
  for (const Rows& individual : individuals) {
    for (const auto& [label, count] : images_by_class(individual, classes)) {
      tallies[label].images += count;
      ++tallies[label].training_individuals;
    }
  }
  for (const Rows& individual : individuals) {
    const Split side =
        try_to_hold_out(images_by_class(individual, classes), tallies) ? Split::test : Split::train;
    for (const int row : individual) items[row].split = side;
  }
}

/// The order in which a class's items are kept. Each split is spread evenly along it, and has one at its
/// head.
Rows keeping_order(const std::vector<Item>& items, const Rows& members, std::uint64_t seed) {
  std::map<Split, std::vector<std::pair<std::string, int>>> splits;
  for (const int row : members)
    splits[items[row].split].emplace_back(lottery_ticket(items[row], "keep", seed), row);
  std::vector<std::tuple<double, Split, int>> places;
  for (auto& [split, drawn] : splits) {
    std::ranges::sort(drawn);
    for (int rank = 0; rank < std::ssize(drawn); ++rank)
      places.emplace_back(rank / static_cast<double>(drawn.size()), split, drawn[rank].second);
  }
  std::ranges::sort(places);
  Rows order;
  for (const auto& [place, split, row] : places) order.push_back(row);
  return order;
}

}  // namespace

void assign_splits(std::vector<Item>& items, std::span<const int> individuals, std::uint64_t seed) {
  if (!names_split(items, Split::test)) {
    for (Item& item : items) item.split = item.split == Split::val ? Split::test : item.split;
  }
  std::vector<Rows> groups = group_individuals(items.size(), individuals);
  if (names_split(items, Split::test)) {
    for (const Rows& individual : groups) fill_unnamed(items, individual);
  } else {
    hold_out(items, shuffled(std::move(groups), items, seed));
  }
}

void keep_per_class(Dataset& dataset, int limit, std::uint64_t seed) {
  if (limit < 1) throw UsageError("the most images to keep of each class must be at least 1, not {}", limit);
  const Classes classes = classes_of(dataset.items);
  Rows kept;
  for (const Rows& members : rows_by_group(classes.labels, static_cast<int>(classes.names.size()))) {
    const Rows order = keeping_order(dataset.items, members, seed);
    std::copy_n(order.begin(), std::min<std::size_t>(limit, order.size()), std::back_inserter(kept));
  }
  std::ranges::sort(kept);
  dataset.items = take(dataset.items, kept);
}

}  // namespace fieldmark
