#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"

namespace fieldmark {

/// A prompt for a language model. Equal questions get equal answers, so each new draw needs a new seed.
struct ChatQuestion {
  std::string text;
  Json schema;      ///< A JSON Schema for the answers, or null. Not every server keeps to it.
  int answers = 1;  ///< How many independent ones are wanted.
  int most_tokens = 400;
  double temperature = 0.8;
  std::uint32_t seed = 0;
};

struct ChatAnswer {
  std::string text;
  bool cut_off = false;  ///< It reached `most_tokens`, so its end is missing.
};

/// Fewer than were wanted, or none, where the budget ran out.
using ChatAnswers = std::vector<ChatAnswer>;

}  // namespace fieldmark
