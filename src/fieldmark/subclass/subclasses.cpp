#include "fieldmark/subclass/subclasses.hpp"

#include <array>
#include <mutex>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/factor.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/shared_variation.hpp"
#include "fieldmark/subclass/split.hpp"
#include "fieldmark/subclass/summary.hpp"

namespace fieldmark {
namespace {

void check(const MatrixView& vectors, std::span<const int> labels, int class_count,
           std::span<const int> individuals) {
  check_length(labels.size(), vectors.rows(), "labels");
  if (!individuals.empty()) check_length(individuals.size(), vectors.rows(), "individuals");
  check_measurable(vectors);
  for (const int label : labels) {
    if (label >= class_count) throw Error("label {} is beyond the {} classes", label, class_count);
  }
}

// The trees of all classes, and the factor that runs through them. It starts with each class as one group.
class Forest {
 public:
  Forest(const MatrixView& vectors, const std::vector<Rows>& classes, std::uint64_t seed)
      : vectors_(&vectors), seed_(seed) {
    for (const Rows& rows : classes) {
      trees_.push_back({.groups = {{.rows = rows}}, .rows = rows});
      if (rows.size() >= fewest_to_test) ++tested_;
    }
  }

  [[nodiscard]] const Tree& tree(int label) const { return trees_[label]; }
  [[nodiscard]] const Factor& factor() const { return factor_; }

  // Grows every tree anew, in views that are learnt from the present groups of the other classes.
  void grow(std::string_view stage, const Progress& progress) {
    const SharedVariation shared(*vectors_, groups(), Random(seed_));
    std::mutex reporting;
    Step step{.stage = stage, .total = std::ssize(trees_)};
    parallel_for(trees_.size(), [&](int label) {
      trees_[label] =
          grow_tree(*vectors_, trees_[label].rows, views(shared, label), tested_, Random(seed_, label + 1));
      const std::scoped_lock lock(reporting);
      ++step.done;
      progress.step(step);
    });
    factor_ = Factor(*vectors_, trees_, Random(seed_));
  }

 private:
  [[nodiscard]] std::vector<std::vector<Rows>> groups() const {
    std::vector<std::vector<Rows>> groups;
    for (const Tree& tree : trees_) {
      groups.emplace_back();
      for (const int group : default_level(tree)) groups.back().push_back(tree.groups[group].rows);
    }
    return groups;
  }

  [[nodiscard]] std::vector<Outlook> views(const SharedVariation& shared, int label) const {
    if (!shared.is_known_without(label)) return {Outlook{}};
    const Lens damping = shared.damping_without(label);
    if (factor_.level_count() < 2) return {Outlook{}, Outlook{damping}};
    const Lens along_factor = focused(damping, factor_.directions_without(label), factor_.level_count() - 1);
    return {Outlook{along_factor, true}, Outlook{}, Outlook{damping}};
  }

  const MatrixView* vectors_;
  std::uint64_t seed_;
  int tested_ = 0;
  std::vector<Tree> trees_;
  Factor factor_;
};

void report_levels(const Factor& factor, int label, Subclasses& found) {
  ClassSubclasses& entry = found.classes[label];
  for (Subclass& subclass : entry.subclasses) {
    subclass.factor_level = factor.level_of(label, subclass.group);
    if (subclass.factor_level < 0) continue;
    FactorLevel& level = found.factor[subclass.factor_level];
    if (level.classes.empty() || level.classes.back() != label) level.classes.push_back(label);
    for (const int row : entry.tree[subclass.group].rows) {
      level.rows.push_back(row);
      found.rows[row].factor_level = subclass.factor_level;
    }
  }
  for (Subclass& subclass : entry.subclasses) {
    subclass.peculiar =
        subclass.factor_level < 0 ||
        std::ranges::count(entry.subclasses, subclass.factor_level, &Subclass::factor_level) > 1;
  }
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
  Forest forest(vectors, counted, options.seed);
  forest.grow("Looking for subclasses", progress);
  if (forest.factor().level_count() > 1) forest.grow("Following a recurring factor", progress);

  Subclasses found{.classes = std::vector<ClassSubclasses>(class_count),
                   .factor = std::vector<FactorLevel>(forest.factor().level_count()),
                   .rows = std::vector<Membership>(labels.size())};
  parallel_for(class_count, [&](int label) {
    found.classes[label] =
        summarise(vectors, forest.tree(label), rows_by_individual(classes[label], individuals), found.rows);
  });
  for (int label = 0; label < class_count; ++label) report_levels(forest.factor(), label, found);
  rank_classes(found.classes);
  return found;
}

}  // namespace fieldmark
