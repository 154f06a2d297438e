#pragma once

#include <string>
#include <type_traits>

namespace fieldmark {

struct LlmOptions {
  std::string llm;
  std::string llm_model;
  int llm_budget = 200;
  int llm_concurrency = 4;
  double llm_timeout = 300;
  int llm_max_tokens = 0;

  static void fields(auto& self, auto&& visit) {
    // A visitor that only reads may store or show what it sees, so it gets the address without its secrets.
    if constexpr (std::is_const_v<std::remove_reference_t<decltype(self)>>) {
      visit("llm", self.public_address(), address_help);
    } else {
      visit("llm", self.llm, address_help);
    }
    visit("llm-model", self.llm_model, "The model that the server of --llm should use");
    visit("llm-budget", self.llm_budget, "The most requests to make, cached and failed ones too");
    visit("llm-concurrency", self.llm_concurrency, "How many requests may be under way at once");
    visit("llm-timeout", self.llm_timeout, "How many seconds to wait for a reply");
    visit("llm-max-tokens", self.llm_max_tokens,
          "The most tokens in an answer; 0 allows enough for a model that does not reason first");
  }

  /// `llm` with no user, password or query.
  [[nodiscard]] std::string public_address() const;

  void check() const;

  static constexpr const char* address_help =
      "An OpenAI-compatible chat server, as in http://localhost:11434/v1; its key is $FIELDMARK_LLM_KEY";
};

}  // namespace fieldmark
