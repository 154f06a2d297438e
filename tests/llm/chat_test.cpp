#include "fieldmark/llm/chat.hpp"

#include <gmock/gmock.h>
#include <httplib.h>

#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/llm/protocol.hpp"

namespace fieldmark {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* key = "sk-0123456789abcdefSECRET";

/// An answer for each `n`, made of the prompt and a seed of its own.
void answer(const Json& request, httplib::Response& response) {
  Json choices = Json::array();
  for (int index = 0; index < request.value("n", 1); ++index) {
    const std::string text = fmt::format("{} {}", request["messages"][0]["content"].get<std::string>(),
                                         request.value("seed", 0) + index);
    choices.push_back({{"message", {{"content", text}}}, {"finish_reason", "stop"}});
  }
  const Json usage{{"prompt_tokens", 7}, {"completion_tokens", 3 * choices.size()}};
  response.set_content(to_text(Json{{"choices", choices}, {"usage", usage}}), "application/json");
}

void refuse(httplib::Response& response, int status, const std::string& message) {
  response.status = status;
  response.set_content(to_text(Json{{"error", {{"message", message}}}}), "application/json");
}

/// A chat server on this machine. Its script is told how many requests came before.
class ScriptedServer {
 public:
  using Script = std::function<void(int, const Json&, httplib::Response&)>;

  ScriptedServer() : port_(server_.bind_to_any_port("127.0.0.1")) {
    server_.Post(".*", [this](const httplib::Request& request, httplib::Response& response) {
      std::unique_lock lock(mutex_);
      requests_.push_back(request);
      const int number = static_cast<int>(requests_.size()) - 1;
      const Script script = script_;
      lock.unlock();
      script(number, Json::parse(request.body), response);
    });
    thread_ = std::thread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::sleep_for(1ms);
  }
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;
  ~ScriptedServer() { stop(); }

  void stop() {
    server_.stop();
    if (thread_.joinable()) thread_.join();
  }

  void follow(Script script) {
    const std::scoped_lock lock(mutex_);
    script_ = std::move(script);
  }

  [[nodiscard]] std::string host() const { return fmt::format("127.0.0.1:{}", port_); }

  std::vector<httplib::Request> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  httplib::Server server_;
  int port_;
  std::mutex mutex_;
  Script script_ = [](int, const Json& request, httplib::Response& response) { answer(request, response); };
  std::vector<httplib::Request> requests_;
  std::thread thread_;
};

class Chat : public testing::Test {
 protected:
  /// Asks "0", "1"... with a new client, and gives each question's answers joined by bars.
  std::vector<std::string> ask(int count, int answers = 1) {
    std::vector<ChatQuestion> questions(count);
    for (int index = 0; index < count; ++index)
      questions[index] = {.text = std::to_string(index), .schema = {{"type", "object"}}, .answers = answers};
    const auto find = [&](const std::string& name) {
      return cache.contains(name) ? std::optional(cache[name]) : std::nullopt;
    };
    ChatClient client(settings, {find, [&](const auto& name, const auto& value) { cache[name] = value; }},
                      progress);
    std::vector<std::string> joined;
    for (const ChatAnswers& each : client.ask(questions, settings.budget)) {
      std::string& line = joined.emplace_back();
      for (const auto& [text, cut_off] : each)
        line += (line.empty() ? "" : "|") + text + (cut_off ? "..." : "");
    }
    usage = client.usage();
    return joined;
  }

  std::string failure(int count = 1) {
    try {
      ask(count);
    } catch (const ChatError& error) {
      return error.what();
    }
    return "no failure";
  }

  /// The first `count` requests meet `fault`, and the rest are answered.
  void fail_first(int count, const std::function<void(httplib::Response&)>& fault) {
    server.follow([=](int number, const Json& request, httplib::Response& response) {
      number < count ? fault(response) : answer(request, response);
    });
  }

  void refuse_any(const std::string& part, const std::string& message) {
    server.follow([=](int, const Json& request, httplib::Response& response) {
      request.contains(part) ? refuse(response, 400, message) : answer(request, response);
    });
  }

  ScriptedServer server;
  ChatSettings settings{.url = "http://" + server.host(),
                        .model = "model",
                        .key = key,
                        .budget = 100,
                        .concurrency = 3,
                        .timeout = 20s,
                        .first_pause = 1ms};
  std::map<std::string, std::string> cache;
  std::string notes;
  Progress progress{.note = [this](const std::string& note) { notes += note; }};
  ChatUsage usage;
};

TEST_F(Chat, SendsWhatTheProtocolAsksAndCountsTokens) {
  EXPECT_THAT(ask(2, 2), ElementsAre("0 0|0 1", "1 0|1 1"));
  const httplib::Request request = server.requests().at(0);
  EXPECT_EQ(request.path, "/v1/chat/completions");
  EXPECT_EQ(request.get_header_value("Authorization"), std::string("Bearer ") + key);
  EXPECT_EQ(request.get_header_value("Content-Type"), "application/json");
  EXPECT_EQ(Json::parse(request.body), Json::parse(R"({"model": "model",
    "messages": [{"role": "user", "content": "0"}], "max_tokens": 400, "temperature": 0.8, "seed": 0, "n": 2,
    "response_format": {"type": "json_schema",
                        "json_schema": {"name": "answer", "strict": true, "schema": {"type": "object"}}}})"));
  EXPECT_THAT(usage, testing::FieldsAre(2, 0, 0, 14, 12));
}

TEST_F(Chat, KeepsAsManyRequestsUnderWayAsItMay) {
  std::atomic<int> busy = 0;
  std::atomic<int> most = 0;
  server.follow([&](int number, const Json& request, httplib::Response& response) {
    for (int now = ++busy, seen = most; now > seen && !most.compare_exchange_weak(seen, now);) {
    }
    for (const Stopwatch waited; number > 0 && most < 3 && waited.seconds() < 5;)
      std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(5ms);
    --busy;
    answer(request, response);
  });
  EXPECT_THAT(ask(7), ElementsAre("0 0", "1 0", "2 0", "3 0", "4 0", "5 0", "6 0"));
  EXPECT_EQ(most, 3);
}

TEST_F(Chat, TriesAgainAfterATimeOut) {
  settings.timeout = 400ms;
  fail_first(1, [](httplib::Response&) { std::this_thread::sleep_for(600ms); });
  EXPECT_THAT(ask(1), ElementsAre("0 0"));
  EXPECT_THAT(notes, HasSubstr("no reply came within 0.4 s"));
}

TEST_F(Chat, WaitsAsLongAsARateLimitSays) {
  std::string pause = "1";
  const auto limit = [&](httplib::Response& response) {
    refuse(response, 429, "slow down");
    response.set_header("Retry-After", pause);
  };
  fail_first(1, limit);
  const Stopwatch stopwatch;
  EXPECT_THAT(ask(2), ElementsAre("0 0", "1 0"));
  EXPECT_GE(stopwatch.seconds(), 1);
  EXPECT_THAT(usage, testing::FieldsAre(3, 1, 0, 14, 6));

  pause = "20000";  // Newer releases of libcurl cut a pause to six hours.
  fail_first(100, limit);
  EXPECT_THAT(failure(3), HasSubstr("a pause of 20000 s"));
}

TEST_F(Chat, RidesOutServerErrorsAndBrokenBodies) {
  const std::vector<std::string> bodies{"<html>Sign in</html>", R"({"choices": [{"mess)",
                                        R"({"choices": []})", R"({"choices": [7]})",
                                        std::string(5'000'000, ' ')};
  server.follow([&](int number, const Json& request, httplib::Response& response) {
    if (number % 2 == 1) return answer(request, response);
    if (number < 6) return refuse(response, std::array{500, 502, 503}.at(number / 2), "overloaded");
    response.set_content(bodies.at((number / 2) - 3), "application/json");
  });
  settings.concurrency = 1;
  EXPECT_THAT(ask(8), ElementsAre("0 0", "1 0", "2 0", "3 0", "4 0", "5 0", "6 0", "7 0"));
  EXPECT_EQ(usage.failed, 8);
}

TEST_F(Chat, ReadsCutOffEmptyAndPartedContent) {
  fail_first(1, [](httplib::Response& response) {
    response.set_content(
        R"({"usage": null, "choices": [{"message": {"content": "lo"}, "finish_reason": "length"},
      {"message": {"content": null}, "finish_reason": null},
      {"message": {"content": [{"text": "a"}, {"text": "b"}]}}, {"message": {"content": "one too many"}}]})",
        "application/json");
  });
  EXPECT_THAT(ask(1, 3), ElementsAre("lo...||ab"));
  EXPECT_THAT(ask(1, 3), ElementsAre("lo...||ab"));
  EXPECT_EQ(usage.cached, 1);
}

TEST_F(Chat, AsksOneByOneWhereNIsRefusedOrIgnored) {
  for (const char* message :
       {"'n' must be 1", "n_cmpl cannot be greater than the number of slots", "bad request"}) {
    cache.clear();
    refuse_any("n", message);
    EXPECT_THAT(ask(2, 3), ElementsAre("0 0|0 1|0 2", "1 0|1 1|1 2"));
    EXPECT_EQ(usage.requests, 7);
    EXPECT_THAT(server.requests().back().body, HasSubstr("response_format"));
  }
  cache.clear();
  server.follow([](int, Json request, httplib::Response& response) {
    request.erase("n");
    answer(request, response);
  });
  EXPECT_THAT(ask(1, 3), ElementsAre("0 0|0 1|0 2"));
}

TEST_F(Chat, DropsOnlyThePartThatIsRefused) {
  for (const auto& [part, message] :
       std::map<std::string, std::string>{{"response_format", "response_format is not supported"},
                                          {"temperature", "Unsupported value: 'temperature'"},
                                          {"seed", "Unknown name \"seed\""},
                                          {"max_tokens", "Use 'max_completion_tokens' instead"}}) {
    cache.clear();
    refuse_any(part, message);
    EXPECT_THAT(ask(2, 2), ElementsAre("0 0|0 1", "1 0|1 1"));
    EXPECT_EQ(usage.requests, 3) << part;
  }
}

TEST_F(Chat, GivesUpOnWhatNoWordingMends) {
  refuse_any("model", "the prompt is too long");
  EXPECT_THAT(failure(), HasSubstr("HTTP 400 (the prompt is too long)"));
  fail_first(100, [](httplib::Response& response) { refuse(response, 404, "no such model"); });
  const auto before = server.requests().size();
  EXPECT_THAT(failure(5), HasSubstr("check the address and the model's name"));
  EXPECT_EQ(server.requests().size(), before + 1);
}

TEST_F(Chat, KeepsItsAnswersWhenTheServerStaysDown) {
  server.follow([](int number, const Json& request, httplib::Response& response) {
    number < 3 ? answer(request, response) : refuse(response, 503, "gone");
  });
  EXPECT_THAT(failure(40), AllOf(HasSubstr("6 attempts in a row"), HasSubstr("HTTP 503 (gone)")));
  EXPECT_LT(server.requests().size(), 20);
  fail_first(0, {});
  EXPECT_EQ(ask(40).back(), "39 0");
  EXPECT_EQ(usage.cached, 3);
  EXPECT_EQ(usage.requests, 37);

  server.stop();
  EXPECT_EQ(ask(40).back(), "39 0");
  EXPECT_THAT(failure(41), AllOf(HasSubstr(server.host()), HasSubstr("3 attempts in a row")));
}

TEST_F(Chat, NeverPassesItsBudgetAndStopsThereAgainForNothing) {
  settings.budget = 6;
  server.follow([](int number, const Json& request, httplib::Response& response) {
    if (request.contains("n")) return refuse(response, 400, "no n");
    number % 3 == 2 ? refuse(response, 500, "oops") : answer(request, response);
  });
  const auto first = ask(4, 3);
  EXPECT_EQ(server.requests().size(), 6);
  EXPECT_EQ(ask(4, 3), first);
  EXPECT_THAT(usage, testing::FieldsAre(0, 0, 6, 0, 0));

  settings.budget = 2;
  settings.model = "another";
  fail_first(100, [](httplib::Response& response) { refuse(response, 503, "gone"); });
  EXPECT_THAT(failure(), HasSubstr("the budget went on failed requests"));
  EXPECT_EQ(server.requests().size(), 8);
}

TEST_F(Chat, RepeatsNoSecretThatTheServerDoes) {
  const std::string echo = fmt::format("{} or ...{} or query%2Fsecret or query/secret", key, "cdefSECRET");
  settings.url += "/v1?code=query%2Fsecret";
  const auto tells_nothing = Not(testing::ContainsRegex("SECRET|secret|0123"));
  for (const int status : {400, 401, 500}) {
    fail_first(100, [&](httplib::Response& response) { refuse(response, status, echo); });
    EXPECT_THAT(failure() + notes, AllOf(HasSubstr(std::to_string(status)), tells_nothing));
  }
  EXPECT_EQ(server.requests().back().get_param_value("code"), "query/secret");
  fail_first(100, [&](httplib::Response& response) {
    answer({{"messages", Json::array({{{"content", echo}}})}}, response);
  });
  EXPECT_THAT(ask(1), ElementsAre(AllOf(HasSubstr("[hidden]"), tells_nothing)));
  for (const auto& [name, value] : cache) EXPECT_THAT(value, tells_nothing);

  settings.url = "http://someone:pass%40word@" + server.host();
  fail_first(
      100, [](httplib::Response& response) { refuse(response, 400, "pass@word c29tZW9uZTpwYXNzQHdvcmQ="); });
  EXPECT_THAT(failure(2), AllOf(HasSubstr("([hidden] [hidden])"), Not(HasSubstr("someone"))));
  EXPECT_EQ(server.requests().back().get_header_value("Authorization"), "Basic c29tZW9uZTpwYXNzQHdvcmQ=");

  settings.key = "one\r\nX-Other: two";
  EXPECT_THROW(ask(1), UsageError);
}

TEST_F(Chat, FollowsNoRedirect) {
  ScriptedServer other;
  fail_first(1, [&](httplib::Response& response) {
    response.set_redirect("http://" + other.host() + "/v2?a=b", 307);
  });
  EXPECT_THAT(failure(), HasSubstr("redirects to http://" + other.host() + "/v2;"));
  EXPECT_TRUE(other.requests().empty());
}

TEST_F(Chat, StopsWhenItsProgressThrows) {
  progress.step = [](const Step&) { throw std::logic_error("stop"); };
  EXPECT_THROW(ask(5), std::logic_error);
  EXPECT_LE(server.requests().size(), 1);
}

TEST(ChatAddress, IsCompletedFromAnyUsualForm) {
  for (const char* url :
       {"http://localhost:1", "http://localhost:1/v1/", "HTTP://localhost:1/v1/chat/completions#top"})
    EXPECT_EQ(completions_address(url).whole(), "http://localhost:1/v1/chat/completions");
  EXPECT_EQ(completions_address("https://a:b@example.org/openai?v=2").whole(),
            "https://a:b@example.org/openai/chat/completions?v=2");
  for (const char* url : {"", "localhost:1", "file:///v1", "http://"})
    EXPECT_FALSE(parse_address(url)) << url;
}

}  // namespace
}  // namespace fieldmark
