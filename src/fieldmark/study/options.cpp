#include "fieldmark/study/options.hpp"

#include "fieldmark/base/error.hpp"

namespace fieldmark {

void DataOptions::check() const {
  if (max_per_class < 0) throw UsageError("--max-per-class is {}, but cannot be negative", max_per_class);
  if (!features.empty() && !feature_columns.empty())
    throw UsageError("--features and --feature-columns both give the rows their numbers; give one of them");
}

}  // namespace fieldmark
