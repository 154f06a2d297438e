#include "fieldmark/llm/chat.hpp"

#include <algorithm>
#include <future>
#include <mutex>
#include <utility>

#include "fieldmark/llm/endpoint.hpp"

namespace fieldmark {
namespace {

/// A question on its way to being answered. The cache holds its `answers` and `cost`.
struct Errand {
  ChatQuestion question;
  std::string key;
  ChatAnswers answers;
  int cost = 0;  ///< In requests.
  int failures = 0;
  bool dropped = false;

  [[nodiscard]] int lacking() const {
    return dropped ? 0 : question.answers - static_cast<int>(answers.size());
  }

  /// A server that gives fewer answers than it is asked for is asked for the rest, with another seed. So is
  /// one that keeps failing, since it may be choking on its own answer.
  [[nodiscard]] ChatQuestion rest() const {
    ChatQuestion next = question;
    next.answers = lacking();
    next.seed += answers.size() + (failures >= 3 ? failures * question.answers : 0);
    return next;
  }

  [[nodiscard]] std::string packed() const {
    Json list = Json::array();
    for (const auto& [text, cut_off] : answers) list.push_back({{"text", text}, {"cut_off", cut_off}});
    return to_text(Json{{"cost", cost}, {"answers", list}});
  }

  void unpack(const std::string& entry) {
    const Json json = Json::parse(entry);
    cost = json.at("cost");
    for (const Json& answer : json.at("answers"))
      answers.push_back({answer.at("text"), answer.at("cut_off")});
  }
};

}  // namespace

/// Works in rounds of one request for each open question. The budget is dealt out before a round, in the
/// order of the questions, so who gets it does not depend on timing.
class ChatClient::Session {
 public:
  Session(ChatSettings settings, ChatCache cache, Progress progress)
      : settings_(std::move(settings)),
        cache_(std::move(cache)),
        progress_(std::move(progress)),
        endpoint_(settings_, progress_) {}

  std::vector<ChatAnswers> ask(std::span<const ChatQuestion> questions, int allowance) {
    const int limit = usage_.spent() + std::clamp(allowance, 0, budget_left());
    std::vector<Errand> errands;
    errands.reserve(questions.size());
    for (const ChatQuestion& question : questions) errands.push_back(recall(question, limit));
    while (run_round(errands, limit - usage_.spent())) {
    }
    if (usage_.cached == 0) endpoint_.expect_an_answer();
    std::vector<ChatAnswers> answers;
    answers.reserve(errands.size());
    for (Errand& errand : errands) {
      // Failures that ended the budget are remembered, so that a rerun ends here too.
      if (errand.failures > 0 && errand.lacking() > 0) cache_.store(errand.key, errand.packed());
      answers.push_back(std::move(errand.answers));
    }
    return answers;
  }

  [[nodiscard]] const ChatUsage& usage() const { return usage_; }
  [[nodiscard]] int budget_left() const { return settings_.budget - usage_.spent(); }

 private:
  /// The errands of a round, and how far it has come.
  struct Round {
    std::vector<Errand*> errands;
    std::size_t started = 0;
    std::optional<ChatExchange> failure;  ///< The first. No request starts after it.
    std::exception_ptr thrown;
  };

  Errand recall(const ChatQuestion& question, int limit) {
    Errand errand{.question = question};
    if (settings_.most_tokens > 0) errand.question.most_tokens = settings_.most_tokens;
    errand.key = endpoint_.cache_key(errand.question);
    if (const auto entry = cache_.find(errand.key)) errand.unpack(*entry);
    if (usage_.spent() + errand.cost > limit) return {.dropped = true};
    usage_.cached += errand.cost;
    return errand;
  }

  /// False if there was nothing to do, or no budget to do it with.
  bool run_round(std::vector<Errand>& errands, int allowance) {
    Round round;
    const int most = endpoint_.is_up() ? allowance : std::min(allowance, 1);
    for (Errand& errand : errands) {
      if (errand.lacking() > 0 && std::ssize(round.errands) < most) round.errands.push_back(&errand);
    }
    if (round.errands.empty()) return false;
    endpoint_.wait([this] { report(); });
    // These threads only wait for the server, so they are not the ones that compute.
    std::vector<std::future<void>> workers(
        std::min<std::size_t>(settings_.concurrency, round.errands.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, [&] { work(round); });
    for (auto& worker : workers) worker.get();
    if (round.thrown) std::rethrow_exception(round.thrown);
    if (round.failure) endpoint_.recover_from(*round.failure);
    return true;
  }

  void work(Round& round) {
    const auto tick = [&] {
      const std::scoped_lock lock(mutex_);
      if (round.thrown) std::rethrow_exception(round.thrown);
      report();
    };
    try {
      while (Errand* errand = take_errand(round))
        settle(*errand, endpoint_.send(errand->rest(), tick), round);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      round.thrown = std::current_exception();
    }
  }

  Errand* take_errand(Round& round) {
    const std::scoped_lock lock(mutex_);
    if (round.failure || round.thrown || round.started == round.errands.size()) return nullptr;
    return round.errands[round.started++];
  }

  void settle(Errand& errand, ChatExchange exchange, Round& round) {
    const std::scoped_lock lock(mutex_);
    const int sent = exchange.reply.sent ? 1 : 0;
    usage_.requests += sent;
    errand.cost += sent;
    if (!exchange.completion) {
      usage_.failed += sent;
      errand.failures += sent;
      if (!round.failure) round.failure = std::move(exchange);
      return;
    }
    auto& [answers, prompt_tokens, completion_tokens] = *exchange.completion;
    usage_.prompt_tokens += prompt_tokens;
    usage_.completion_tokens += completion_tokens;
    answers.resize(std::min<std::size_t>(answers.size(), errand.lacking()));
    errand.answers.insert(errand.answers.end(), answers.begin(), answers.end());
    errand.failures = 0;
    cache_.store(errand.key, errand.packed());
    endpoint_.note_success();
  }

  void report() const { progress_.step({"Asking the language model", usage_.spent(), settings_.budget}); }

  ChatSettings settings_;
  ChatCache cache_;
  Progress progress_;
  ChatEndpoint endpoint_;
  ChatUsage usage_;
  std::mutex mutex_;
};

ChatUsage ChatUsage::since(const ChatUsage& earlier) const {
  return {requests - earlier.requests, failed - earlier.failed, cached - earlier.cached,
          prompt_tokens - earlier.prompt_tokens, completion_tokens - earlier.completion_tokens};
}

ChatClient::ChatClient(ChatSettings settings, ChatCache cache, Progress progress)
    : session_(std::make_unique<Session>(std::move(settings), std::move(cache), std::move(progress))) {}

ChatClient::~ChatClient() = default;

std::vector<ChatAnswers> ChatClient::ask(std::span<const ChatQuestion> questions, int allowance) {
  return session_->ask(questions, allowance);
}

ChatUsage ChatClient::usage() const { return session_->usage(); }

int ChatClient::budget_left() const { return session_->budget_left(); }

}  // namespace fieldmark
