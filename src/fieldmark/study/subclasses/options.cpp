#include "fieldmark/study/subclasses/options.hpp"

#include <cmath>

#include "fieldmark/base/error.hpp"
#include "fieldmark/study/settings.hpp"

namespace fieldmark {

void ViewOptions::check() const {
  ModelOptions::check();
  if (!std::isfinite(eps) || eps < 0) throw UsageError("--eps is {}, but must be a positive number", eps);
  if (cluster != "paper" && (eps > 0 || keep_outliers))
    throw UsageError("{} is for --cluster paper", eps > 0 ? "--eps" : "--keep-outliers");
  if (needs_model()) return;
  const auto refuse = [](const std::string& option) {
    throw UsageError("--{} needs a model: give --model, or --view explanations to train one", option);
  };
  if (group_by == "predicted") refuse("group-by predicted");
  const Json given = settings_of<ModelOptions>(*this);
  const Json defaults = settings_of(ModelOptions());
  for (const auto& [name, value] : given.items()) {
    if (value != defaults.at(name)) refuse(name);
  }
}

}  // namespace fieldmark
