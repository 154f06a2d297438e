#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/base/question.hpp"

namespace fieldmark {

struct ChatSettings {
  std::string url;  ///< The server's base address, or the whole address of its chat completions.
  std::string model;
  std::string key;
  int budget = 0;  ///< The most requests that may reach the server, failed ones too.
  int concurrency = 1;
  int most_tokens = 0;  ///< In an answer; 0 leaves it to each question.
  std::chrono::milliseconds timeout{0};
  std::chrono::milliseconds first_pause{500};  ///< Doubled after each further failure in a row.
};

/// Where answers outlive the process. Neither keys nor values hold a secret.
struct ChatCache {
  std::function<std::optional<std::string>(const std::string& key)> find;
  std::function<void(const std::string& key, const std::string& value)> store;
};

struct ChatUsage {
  int requests = 0;                ///< Sent to the server by this client.
  int failed = 0;                  ///< Of those.
  int cached = 0;                  ///< Not sent, since the cache held what came of them.
  std::int64_t prompt_tokens = 0;  ///< Of the requests sent, as the server counts them.
  std::int64_t completion_tokens = 0;

  /// Cached requests count against the budget, so that a rerun stops where the first run did.
  [[nodiscard]] int spent() const { return requests + cached; }

  /// What has been used since `earlier`.
  [[nodiscard]] ChatUsage since(const ChatUsage& earlier) const;
};

/// The server is down, or refuses what cannot be asked in any other way.
class ChatError : public Error {
 public:
  using Error::Error;
};

/// A client for an OpenAI-compatible chat server. One call at a time.
class ChatClient {
 public:
  ChatClient(ChatSettings settings, ChatCache cache, Progress progress);
  ChatClient(const ChatClient&) = delete;
  ChatClient& operator=(const ChatClient&) = delete;
  ~ChatClient();

  /// The answers to each question, asked concurrently, for at most `allowance` of the budget that is left.
  /// Each is cached as it arrives, so a ChatError loses none.
  std::vector<ChatAnswers> ask(std::span<const ChatQuestion> questions, int allowance);

  [[nodiscard]] ChatUsage usage() const;
  [[nodiscard]] int budget_left() const;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace fieldmark
