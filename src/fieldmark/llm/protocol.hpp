#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/base/http.hpp"
#include "fieldmark/base/question.hpp"

namespace fieldmark {

/// Which of the optional parts of a request a server takes. All of them, until it refuses one.
class ChatDialect {
 public:
  [[nodiscard]] std::string request(const std::string& model, const ChatQuestion& question) const;

  /// Gives up the part of the request for `question` that `complaint` names. False if it names none.
  bool drop_named(const std::string& complaint, const ChatQuestion& question);

  /// Gives up the part that servers most often lack. False if none is left.
  bool drop_likeliest(const ChatQuestion& question);

 private:
  bool many_answers_ = true;
  bool schema_ = true;
  bool seed_ = true;
  bool temperature_ = true;
  bool max_tokens_ = true;  ///< Else the limit goes by its newer name.
};

struct ChatCompletion {
  ChatAnswers answers;
  std::int64_t prompt_tokens = 0;
  std::int64_t completion_tokens = 0;
};

/// Nothing unless `body` is a chat completion with at least one choice.
std::optional<ChatCompletion> read_completion(const std::string& body);

/// The message in the body of a failure, in any of the usual layouts.
std::string read_complaint(const std::string& body);

/// The address of the chat completions, from that or from the server's base address.
WebAddress completions_address(const std::string& url);

/// `text` with "[hidden]" for each of `secrets` that has `shortest` characters, and for any eight in a row of
/// one.
std::string without_secrets(const std::string& text, const std::vector<std::string>& secrets,
                            std::size_t shortest);

}  // namespace fieldmark
