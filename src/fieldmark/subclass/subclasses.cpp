#include "fieldmark/subclass/subclasses.hpp"

#include <array>
#include <mutex>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/split.hpp"
#include "fieldmark/subclass/summary.hpp"

namespace fieldmark {
namespace {

void check(const MatrixView& vectors, std::span<const int> labels, int class_count,
           std::span<const int> individuals) {
  check_length(labels.size(), vectors.rows(), "labels");
  if (!individuals.empty()) check_length(individuals.size(), vectors.rows(), "individuals");
  check_finite(vectors);
  for (const int label : labels) {
    if (label >= class_count) throw Error("label {} is beyond the {} classes", label, class_count);
  }
}

// `classes` has one row for each individual.
std::vector<Tree> grow_trees(const MatrixView& vectors, const std::vector<Rows>& classes, std::uint64_t seed,
                             const Progress& progress) {
  Random random(seed);
  const SharedVariation shared(vectors, classes, random);
  const auto tested =
      std::ranges::count_if(classes, [](const Rows& rows) { return rows.size() >= fewest_to_test; });
  std::vector<Tree> trees(classes.size());
  std::mutex reporting;
  Step step{.stage = "Looking for subclasses", .total = std::ssize(classes)};
  parallel_for(classes.size(), [&](int label) {
    TreeSearch search{&vectors, {Damping{}}, static_cast<int>(tested), Random(seed, label + 1)};
    if (shared.is_known_without(label)) search.views.push_back(shared.damping_without(label));
    trees[label] = grow_tree(classes[label], std::move(search));
    const std::scoped_lock lock(reporting);
    ++step.done;
    progress.step(step);
  });
  return trees;
}

void rank_classes(std::vector<ClassSubclasses>& classes) {
  Rows order = all_rows(classes.size());
  std::ranges::stable_sort(
      order, {}, [&](int label) { return std::pair(classes[label].verdict, -classes[label].strength); });
  for (int place = 0; place < std::ssize(order); ++place) classes[order[place]].rank = place + 1;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return std::array{"splits", "unsure", "no_evidence", "too_few"}.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Role role) {
  return std::array{"typical", "borderline", "outlying"}.at(static_cast<std::size_t>(role));
}

Subclasses find_subclasses(const MatrixView& vectors, std::span<const int> labels, int class_count,
                           std::span<const int> individuals, const SubclassOptions& options,
                           const Progress& progress) {
  check(vectors, labels, class_count, individuals);
  const std::vector<Rows> classes = rows_by_group(labels, class_count);
  std::vector<Rows> counted;
  counted.reserve(classes.size());
  for (const Rows& rows : classes) counted.push_back(one_row_each(rows, individuals));
  const std::vector<Tree> trees = grow_trees(vectors, counted, options.seed, progress);

  Subclasses found{.classes = std::vector<ClassSubclasses>(class_count),
                   .rows = std::vector<Membership>(labels.size())};
  parallel_for(class_count, [&](int label) {
    found.classes[label] =
        summarise(vectors, trees[label], rows_by_individual(classes[label], individuals), found.rows);
  });
  rank_classes(found.classes);
  return found;
}

}  // namespace fieldmark
