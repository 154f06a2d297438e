#include "fieldmark/study/describe/llm_options.hpp"

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/http.hpp"

namespace fieldmark {

std::string LlmOptions::public_address() const {
  const auto address = parse_address(llm);
  return address ? address->shown() : "";
}

void LlmOptions::check() const {
  if (llm.empty() && !llm_model.empty()) throw UsageError("--llm-model needs --llm, the server's address");
  // The address is not repeated, since there is no telling which part of a broken one is secret.
  if (!llm.empty() && !parse_address(llm))
    throw UsageError("--llm must be an http or https address, as in http://localhost:11434/v1");
  if (!llm.empty() && llm_model.empty()) throw UsageError("--llm needs --llm-model, the name of the model");
  if (llm_budget < 1) throw UsageError("--llm-budget is {}, but must be 1 or more", llm_budget);
  constexpr int most_at_once = 64;
  if (llm_concurrency < 1 || llm_concurrency > most_at_once)
    throw UsageError("--llm-concurrency is {}, but must be from 1 to {}", llm_concurrency, most_at_once);
  constexpr double shortest = 0.01;
  constexpr double day = 86'400;
  if (const bool in_range = llm_timeout >= shortest && llm_timeout <= day; !in_range)
    throw UsageError("--llm-timeout is {}, but must be from {} to {} seconds", llm_timeout, shortest, day);
  if (llm_max_tokens < 0) throw UsageError("--llm-max-tokens is {}, but cannot be negative", llm_max_tokens);
}

}  // namespace fieldmark
