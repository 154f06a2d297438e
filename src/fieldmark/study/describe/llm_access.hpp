#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fieldmark/llm/chat.hpp"
#include "fieldmark/marks/plain_mean.hpp"
#include "fieldmark/study/describe/llm_options.hpp"

namespace fieldmark {

/// A client with the key from the environment and the user's cache. Null without `--llm`.
std::unique_ptr<ChatClient> open_llm(const LlmOptions& options, const Progress& progress);

/// For each class name, at most `count` visible attributes that the model knows it by: a request each, and
/// another where the answer is of no use. Empty where the budget ran out. Only this call sends class names.
std::vector<PhraseList> zero_shot_attributes(ChatClient& llm, const std::vector<std::string>& names,
                                             const std::string& subject, int count, std::uint64_t seed);

/// `requests`, `failed`, `cached`, `prompt_tokens` and `completion_tokens`.
Json usage_json(const ChatUsage& usage);

}  // namespace fieldmark
