#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/llm/chat.hpp"
#include "fieldmark/llm/protocol.hpp"

namespace fieldmark {

/// One request, and what came of it.
struct ChatExchange {
  ChatQuestion question;
  HttpReply reply;
  std::optional<ChatCompletion> completion;  ///< Unset for a failure.
};

/// One server: how to word a request for it, and what to do when one fails. No text that it gives out holds a
/// secret.
class ChatEndpoint {
 public:
  ChatEndpoint(const ChatSettings& settings, const Progress& progress);

  /// The same for the same question to the same model on this server.
  [[nodiscard]] std::string cache_key(const ChatQuestion& question) const;

  /// One attempt. Several threads may call it at once.
  [[nodiscard]] ChatExchange send(ChatQuestion question, const std::function<void()>& tick) const;

  void note_success();

  /// Prepares for another attempt, in other words or after a pause. Throws where none could help.
  void recover_from(const ChatExchange& failed);

  /// Sits out that pause.
  void wait(const std::function<void()>& tick) const;

  /// Whether the last request was answered. Until one is, they go out one at a time.
  [[nodiscard]] bool is_up() const { return up_; }

  /// Throws if there has been nothing but failures.
  void expect_an_answer() const;

 private:
  [[nodiscard]] std::string describe(const HttpReply& reply) const;
  [[noreturn]] void fail(const std::string& cause) const;
  void pause_after(const HttpReply& reply);

  const ChatSettings* settings_;
  const Progress* progress_;
  WebAddress address_;
  std::vector<std::string> secrets_;
  ChatDialect dialect_;
  bool up_ = false;
  bool has_answered_ = false;
  int failures_in_a_row_ = 0;
  std::string last_failure_;
  std::chrono::steady_clock::time_point resume_at_;
};

}  // namespace fieldmark
