#include "fieldmark/llm/protocol.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <utility>

namespace fieldmark {
namespace {

std::set<std::string> identifiers_in(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  std::istringstream stream(text);
  std::set<std::string> words;
  for (std::string word; stream >> word;) words.insert(word);
  return words;
}

/// Null where `json` is no object or lacks the key.
const Json& member(const Json& json, const char* key) {
  static const Json absent;
  return json.contains(key) ? json[key] : absent;
}

/// Null where `body` is not JSON.
Json parsed_or_null(const std::string& body) {
  try {
    return parse_json(body, "the reply", [](Json json) { return json; });
  } catch (const Error&) {
    return {};
  }
}

std::string text_or_nothing(const Json& json) { return json.is_string() ? json.get<std::string>() : ""; }

/// A string, a list of parts, or null where the model only reasoned or declined.
std::string content_of(const Json& message) {
  const Json& content = member(message, "content");
  if (!content.is_array()) return text_or_nothing(content);
  std::string text;
  for (const Json& part : content) text += text_or_nothing(member(part, "text"));
  return text;
}

std::int64_t tokens(const Json& completion, const char* kind) {
  const Json& count = member(member(completion, "usage"), kind);
  return count.is_number_unsigned() ? count.get<std::uint32_t>() : 0;
}

}  // namespace

// The whole prompt is the user's message, since some chat templates refuse a system message.
std::string ChatDialect::request(const std::string& model, const ChatQuestion& question) const {
  constexpr std::uint32_t largest_seed = 0x7FFF'FFFF;  // Some servers read it as a signed number.
  Json body{{"model", model}, {"messages", Json::array({{{"role", "user"}, {"content", question.text}}})}};
  body[max_tokens_ ? "max_tokens" : "max_completion_tokens"] = question.most_tokens;
  if (temperature_) body["temperature"] = question.temperature;
  if (seed_) body["seed"] = question.seed & largest_seed;
  if (many_answers_ && question.answers > 1) body["n"] = question.answers;
  if (schema_ && !question.schema.is_null()) {
    body["response_format"] = {
        {"type", "json_schema"},
        {"json_schema", {{"name", "answer"}, {"strict", true}, {"schema", question.schema}}}};
  }
  return to_text(body);
}

bool ChatDialect::drop_named(const std::string& complaint, const ChatQuestion& question) {
  const std::set<std::string> words = identifiers_in(complaint);
  const auto drop = [&](bool& part, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return words.contains(name); }) &&
           std::exchange(part, false);
  };
  return (question.answers > 1 && drop(many_answers_, {"n", "n_cmpl", "choice", "choices"})) ||
         (!question.schema.is_null() && drop(schema_, {"response_format", "json_schema", "schema"})) ||
         drop(seed_, {"seed"}) || drop(temperature_, {"temperature"}) ||
         drop(max_tokens_, {"max_tokens", "max_completion_tokens"});
}

bool ChatDialect::drop_likeliest(const ChatQuestion& question) {
  return drop_named("n schema seed", question);
}

std::optional<ChatCompletion> read_completion(const std::string& body) {
  const Json json = parsed_or_null(body);
  const Json& choices = member(json, "choices");
  if (!choices.is_array()) return std::nullopt;
  ChatCompletion completion{.prompt_tokens = tokens(json, "prompt_tokens"),
                            .completion_tokens = tokens(json, "completion_tokens")};
  for (const Json& choice : choices) {
    if (!choice.contains("message")) continue;
    completion.answers.push_back(
        {content_of(choice["message"]), text_or_nothing(member(choice, "finish_reason")) == "length"});
  }
  if (completion.answers.empty()) return std::nullopt;
  return completion;
}

std::string read_complaint(const std::string& body) {
  const Json json = parsed_or_null(body);
  const Json& error = member(json, "error");
  for (const Json* message :
       {&member(error, "message"), &error, &member(json, "message"), &member(json, "detail")}) {
    if (!message->is_string()) continue;
    const std::string parameter = text_or_nothing(member(error, "param"));
    return message->get<std::string>() + (parameter.empty() ? "" : " (" + parameter + ")");
  }
  return body;
}

WebAddress completions_address(const std::string& url) {
  auto address = parse_address(url);
  if (!address) throw UsageError("the language model's address is not an http or https address");
  if (address->path.empty()) address->path = "/v1";
  if (!address->path.ends_with("/chat/completions")) address->path += "/chat/completions";
  return *address;
}

std::string without_secrets(const std::string& text, const std::vector<std::string>& secrets,
                            std::size_t shortest) {
  constexpr std::size_t telling = 8;  // Servers also repeat the start or the end of a key.
  std::vector<bool> hidden(text.size());
  for (const std::string_view secret : secrets) {
    if (secret.size() < shortest) continue;
    const std::size_t length = std::min(secret.size(), telling);
    for (std::size_t start = 0; start + length <= secret.size(); ++start) {
      const std::string_view piece = secret.substr(start, length);
      for (auto place = text.find(piece); place != std::string::npos; place = text.find(piece, place + 1))
        std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(place), length, true);
    }
  }
  std::string shown;
  for (std::size_t place = 0; place < text.size(); ++place) {
    if (!hidden[place]) {
      shown += text[place];
    } else if (place == 0 || !hidden[place - 1]) {
      shown += "[hidden]";
    }
  }
  return shown;
}

}  // namespace fieldmark
