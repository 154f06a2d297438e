#include "fieldmark/study/describe/paper_options.hpp"

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

void check_range(const char* name, double value, int least, int most) {
  if (value >= least && value <= most) return;
  throw UsageError("--{} is {}, but must be from {} to {}", name, value, least, most);
}

}  // namespace

void PaperOptions::check() const {
  check_range("prompt-length", prompt_length, 1, 100);
  check_range("completions", completions, 1, 128);
  check_range("bank-size", bank_size, 1, 1000);
  check_range("pretraining", pretraining, 0, 5000);
  check_range("generations", generations, 0, 5000);
  check_range("patience", patience, 1, 5000);
  check_range("sampling-temperature", sampling_temperature, 0, 1000);
  check_range("logit-scale", logit_scale, 0, 10'000);
}

}  // namespace fieldmark
