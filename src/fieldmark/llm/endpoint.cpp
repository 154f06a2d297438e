#include "fieldmark/llm/endpoint.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "fieldmark/base/hash.hpp"

namespace fieldmark {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t longest_reply = 4'000'000;
constexpr std::size_t longest_complaint = 300;
constexpr std::chrono::seconds longest_pause{300};

// A secret that is shorter than this is a placeholder, such as "none", and may be a word of an answer.
constexpr std::size_t shortest_real_secret = 7;

/// A server that has never been reached is more likely mistyped than restarting; rate limits last a minute.
int most_attempts(const HttpReply& reply, bool has_answered) {
  if (!reply.sent && !has_answered) return 3;
  return reply.status == 429 ? 8 : 6;
}

bool may_be_about_wording(int status) {
  return status == 400 || status == 422 || status == 500 || status == 501;
}

}  // namespace

ChatEndpoint::ChatEndpoint(const ChatSettings& settings, const Progress& progress)
    : settings_(&settings),
      progress_(&progress),
      address_(completions_address(settings.url)),
      secrets_(address_.secrets()) {
  if (std::ranges::any_of(settings.key, [](unsigned char letter) { return letter < ' ' || letter > '~'; }))
    throw UsageError("the language model's key has a line break or another character that no key has");
  secrets_.push_back(settings.key);
}

std::string ChatEndpoint::cache_key(const ChatQuestion& question) const {
  return "chat " + sha256(address_.shown() + '\n' + ChatDialect().request(settings_->model, question));
}

ChatExchange ChatEndpoint::send(ChatQuestion question, const std::function<void()>& tick) const {
  // Credentials in the address need the one Authorization header.
  HttpReply reply = post_json({.url = address_.whole(),
                               .body = dialect_.request(settings_->model, question),
                               .token = address_.credentials.empty() ? settings_->key : "",
                               .timeout = settings_->timeout,
                               .most_bytes = longest_reply},
                              tick);
  auto completion = reply.status == 200 ? read_completion(reply.body) : std::nullopt;
  if (completion) {
    for (ChatAnswer& answer : completion->answers)
      answer.text = without_secrets(answer.text, secrets_, shortest_real_secret);
  }
  return {std::move(question), std::move(reply), std::move(completion)};
}

void ChatEndpoint::note_success() {
  up_ = has_answered_ = true;
  failures_in_a_row_ = 0;
}

void ChatEndpoint::recover_from(const ChatExchange& failed) {
  const HttpReply& reply = failed.reply;
  up_ = false;
  last_failure_ = describe(reply);
  if (may_be_about_wording(reply.status)) {
    if (dialect_.drop_named(read_complaint(reply.body), failed.question)) return;
    if (reply.status != 500 && dialect_.drop_likeliest(failed.question)) return;
    // Some servers break down on what they lack, and do not say why.
    if (!has_answered_ && failures_in_a_row_ >= 3) dialect_.drop_likeliest(failed.question);
  }
  if (!reply.passing && reply.status != 200) fail(last_failure_);
  pause_after(reply);
}

void ChatEndpoint::pause_after(const HttpReply& reply) {
  if (++failures_in_a_row_ >= most_attempts(reply, has_answered_))
    fail(fmt::format("{} attempts in a row failed, the last because {}", failures_in_a_row_, last_failure_));
  if (reply.retry_after > longest_pause)
    fail(fmt::format("{}, and asks for a pause of {} s", last_failure_, reply.retry_after.count()));
  const auto pause = std::max<std::chrono::milliseconds>(
      reply.retry_after, settings_->first_pause * (1 << (failures_in_a_row_ - 1)));
  resume_at_ = Clock::now() + pause;
  progress_->note(fmt::format("A request to the language model failed, since {}. Waiting {:g} s.",
                              last_failure_, std::chrono::duration<double>(pause).count()));
}

void ChatEndpoint::wait(const std::function<void()>& tick) const {
  while (Clock::now() < resume_at_) {
    tick();
    std::this_thread::sleep_until(std::min(resume_at_, Clock::now() + std::chrono::seconds(1)));
  }
}

void ChatEndpoint::expect_an_answer() const {
  if (!has_answered_ && failures_in_a_row_ > 0)
    fail(fmt::format("the budget went on failed requests, the last because {}", last_failure_));
}

std::string ChatEndpoint::describe(const HttpReply& reply) const {
  if (reply.status == 0) return reply.failure;
  const std::string answered = fmt::format("the server answered HTTP {}", reply.status);
  if (reply.status == 401 || reply.status == 403) {
    return answered + (settings_->key.empty() && address_.credentials.empty()
                           ? "; set FIELDMARK_LLM_KEY to its key"
                           : " to the key; check FIELDMARK_LLM_KEY");
  }
  if (const auto target = parse_address(reply.location)) {
    return fmt::format("the server redirects to {}; give that address if you trust it",
                       without_secrets(target->shown(), secrets_, shortest_real_secret));
  }
  std::string complaint =
      without_secrets(read_complaint(reply.body), secrets_, 1).substr(0, longest_complaint);
  std::ranges::replace_if(
      complaint, [](unsigned char letter) { return letter < ' '; }, ' ');
  return answered + (reply.status == 200 ? " with no chat completion" : "") +
         (complaint.empty() ? "" : " (" + complaint + ")") +
         (reply.status == 404 ? "; check the address and the model's name" : "");
}

void ChatEndpoint::fail(const std::string& cause) const {
  throw ChatError(
      "cannot use the language model at {}: {}. Every answer so far is cached, and is not asked for again",
      address_.shown(), cause);
}

}  // namespace fieldmark
