#include "fieldmark/study/view_options.hpp"

#include <cmath>

#include "fieldmark/base/error.hpp"

namespace fieldmark {

void ViewOptions::check() const {
  ModelOptions::check();
  if (!std::isfinite(eps) || eps < 0) throw UsageError("--eps is {}, but must be a positive number", eps);
  if (cluster != "paper" && (eps > 0 || keep_outliers))
    throw UsageError("{} is for --cluster paper", eps > 0 ? "--eps" : "--keep-outliers");
  if (needs_model()) return;
  const char* option = group_by == "predicted" ? "--group-by predicted" : hog ? "--hog" : "--layer";
  if (group_by == "predicted" || hog || !layer.empty())
    throw UsageError("{} needs a model: give --model, or --view explanations to train one", option);
}

}  // namespace fieldmark
