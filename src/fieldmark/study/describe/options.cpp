#include "fieldmark/study/describe/options.hpp"

#include <cmath>

#include "fieldmark/base/error.hpp"

namespace fieldmark {

void DescribeOptions::check() const {
  if (std::isnan(strictness) || strictness < 0 || strictness >= 1)
    throw UsageError("--strictness is {}, but must be from 0 to below 1", strictness);
  constexpr int most_marks = 20;
  if (marks < 1 || marks > most_marks)
    throw UsageError("--marks is {}, but must be from 1 to {}", marks, most_marks);
  if (search != "default" && !follows_paper())
    throw UsageError("--search is {}, but must be default or paper", search);
  llm.check();
  paper.check();
  if (!follows_paper() && paper != PaperOptions())
    throw UsageError(
        "--negatives, --templates and the other options of the paper's search need --search paper");
}

}  // namespace fieldmark
