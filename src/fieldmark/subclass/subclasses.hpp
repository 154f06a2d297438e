#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/progress.hpp"

namespace fieldmark {

struct SubclassOptions {
  std::uint64_t seed = 0;
};

enum class Verdict : std::uint8_t {
  splits,       ///< Significant after allowing for every class, view and cut that was tried.
  unsure,       ///< There is a split worth a look, but one blob could have given it.
  no_evidence,  ///< Not "pure": groups may overlap, or be smaller than `smallest_visible`.
  too_few,
};

/// "splits", "unsure", "no_evidence" or "too_few".
std::string_view name_of(Verdict verdict);

/// How an image sits in its group.
enum class Role : std::uint8_t { typical, borderline, outlying };

/// "typical", "borderline" or "outlying".
std::string_view name_of(Role role);

/// A node of a class's tree of groups.
struct Group {
  Rows rows;                  ///< Rows of the input, the most typical first.
  int individuals = 0;        ///< How many of the rows count in tests.
  int parent = -1;            ///< Into `ClassSubclasses::tree`; -1 for the whole class.
  std::vector<int> children;  ///< None, or parts that share out `rows`, the largest first.
  int subclass = -1;          ///< Its number, for a group of the default level; otherwise -1.

  // These three describe the split into `children`.
  bool accepted = false;  ///< False for a split below the default level, which is only on offer.
  double strength = 0;    ///< From 0, no cleaner than a cut through one blob, to 1, a clean gap.
  double p_value = 1;     ///< Adjusted for all that was tried in the run.
};

/// A group of the default level.
struct Subclass {
  int group = 0;          ///< Into `ClassSubclasses::tree`.
  int factor_level = -1;  ///< The level of the recurring factor that it belongs to; -1 if none.
  bool peculiar = true;   ///< False when the recurring factor alone sets it apart from its siblings.
};

struct ClassSubclasses {
  Verdict verdict = Verdict::too_few;
  int individuals = 0;
  double strength = 0;       ///< Of the class's best split, as in `Group`.
  double p_value = 1;        ///< Of the same split, adjusted.
  int rank = 0;              ///< 1 for the class with the best evidence of subclasses.
  int smallest_visible = 0;  ///< In individuals: no smaller group could be reported. 0 with `too_few`.

  /// Coarse to fine: the whole class comes first, and parents precede their children. With `unsure`, the
  /// children of the first group are the best split. Empty only for a class without rows.
  std::vector<Group> tree;

  /// The default level, largest first. Empty unless the verdict is `splits`.
  std::vector<Subclass> subclasses;
};

/// One value of a factor that recurs across classes, such as "sketch".
struct FactorLevel {
  std::vector<int> classes;  ///< Two or more classes that have a subclass at this level.
  Rows rows;
};

struct Membership {
  int subclass = -1;      ///< Into `subclasses` of the row's class; -1 where the class does not split.
  int factor_level = -1;  ///< Into `Subclasses::factor`; -1 if none.
  float confidence = 1;   ///< From 0 to 1, that the row is in this subclass and not in a sibling.
  Role role = Role::typical;
};

struct Subclasses {
  std::vector<ClassSubclasses> classes;
  std::vector<FactorLevel> factor;  ///< The recurring factor's levels, largest first; empty if none recurs.
  std::vector<Membership> rows;
};

/// Looks for groups within each class; docs/subclasses.md has the method. `labels` run from 0 to
/// `class_count` - 1, and a negative one leaves its row out. `individuals` comes from `find_individuals`; if
/// it is empty, each row is its own. Distances are Euclidean on the rows as given, so scale embeddings to
/// unit length first; a common scale or offset changes nothing. Throws an Error if a value is not finite.
Subclasses find_subclasses(const MatrixView& vectors, std::span<const int> labels, int class_count,
                           std::span<const int> individuals, const SubclassOptions& options = {},
                           const Progress& progress = {});

}  // namespace fieldmark
