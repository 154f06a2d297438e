#include "fieldmark/study/describe/llm_access.hpp"

#include "fieldmark/base/http.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/encoder/cache.hpp"
#include "fieldmark/marks/adviser.hpp"
#include "fieldmark/marks/prompts.hpp"

namespace fieldmark {
namespace {

/// Many people have OpenAI's key in their environment, and other servers must not get it.
std::string key_for(const std::string& url) {
  if (std::string key = environment("FIELDMARK_LLM_KEY"); !key.empty()) return key;
  const auto address = parse_address(url);
  const bool is_trusted = address && (address->origin == "https://api.openai.com" || address->is_loopback());
  return is_trusted ? environment("OPENAI_API_KEY") : "";
}

}  // namespace

std::unique_ptr<ChatClient> open_llm(const LlmOptions& options, const Progress& progress) {
  if (options.llm.empty()) return nullptr;
  options.check();
  const auto cache = std::make_shared<Cache>(cache_folder(), progress);
  return std::make_unique<ChatClient>(
      ChatSettings{.url = options.llm,
                   .model = options.llm_model,
                   .key = tidy_spaces(key_for(options.llm)),
                   .budget = options.llm_budget,
                   .concurrency = options.llm_concurrency,
                   .most_tokens = options.llm_max_tokens,
                   .timeout = std::chrono::round<std::chrono::milliseconds>(
                       std::chrono::duration<double>(options.llm_timeout))},
      ChatCache{.find = [cache](const std::string& key) { return cache->find(key); },
                .store =
                    [cache](const std::string& key, const std::string& value) {
                      cache->store({{key, value}});
                    }},
      progress);
}

std::vector<PhraseList> zero_shot_attributes(ChatClient& llm, const std::vector<std::string>& names,
                                             const std::string& subject, int count, std::uint64_t seed) {
  Adviser adviser([&](std::span<const ChatQuestion> questions, double /*share*/) {
    return llm.ask(questions, llm.budget_left());
  });
  std::vector<PhraseList> lists(names.size());
  Rows open = all_rows(names.size());
  for (const int attempt : {0, 1}) {
    std::vector<ChatQuestion> questions;
    questions.reserve(open.size());
    for (const int label : open)
      questions.emplace_back(name_question(names[label], subject, count)).seed = (2 * seed) + attempt;
    const auto advice = adviser.consult(questions);
    for (std::size_t index = 0; index < advice.size(); ++index) {
      if (!advice[index].empty()) lists[open[index]] = final_list(advice[index].front(), count);
    }
    std::erase_if(open, [&](int label) { return !lists[label].empty(); });
  }
  return lists;
}

Json usage_json(const ChatUsage& usage) {
  return {{"requests", usage.requests},
          {"failed", usage.failed},
          {"cached", usage.cached},
          {"prompt_tokens", usage.prompt_tokens},
          {"completion_tokens", usage.completion_tokens}};
}

}  // namespace fieldmark
