#include "fieldmark/runtime/hub.hpp"

#include <httplib.h>

#include <future>
#include <mutex>
#include <thread>

#include "fieldmark/base/hash.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A server on a free local port that keeps its requests and lets a test script the answers.
class LocalServer {
 public:
  using Answer = std::function<void(httplib::Request&, httplib::Response&)>;

  explicit LocalServer(Answer answer) : answer_(std::move(answer)) {
    // httplib applies a request's ranges to any answer, so to ignore them an answer has to clear them.
    server_.Get(".*", [this](const httplib::Request& request, httplib::Response& response) {
      record(request)(const_cast<httplib::Request&>(request), response);
    });
    port_ = server_.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::sleep_for(1ms);
  }
  LocalServer(const LocalServer&) = delete;
  LocalServer& operator=(const LocalServer&) = delete;
  ~LocalServer() { server_.stop(); }

  [[nodiscard]] std::string url() const { return fmt::format("http://127.0.0.1:{}", port_); }

  void answer_with(Answer answer) {
    const std::scoped_lock lock(mutex_);
    answer_ = std::move(answer);
  }

  /// The header's value in each request so far.
  std::vector<std::string> seen(const char* header) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> values;
    values.reserve(requests_.size());
    for (const auto& request : requests_) values.push_back(request.get_header_value(header));
    return values;
  }

 private:
  Answer record(const httplib::Request& request) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    return answer_;
  }

  std::mutex mutex_;
  Answer answer_;
  std::vector<httplib::Request> requests_;
  httplib::Server server_;
  int port_ = 0;
  std::jthread thread_;
};

LocalServer::Answer whole_file(const std::string& bytes) {
  return [bytes](httplib::Request& request, httplib::Response& response) {
    request.ranges.clear();
    response.set_content(bytes, "application/octet-stream");
  };
}

/// Honours ranges, but hangs up after `limit` bytes.
LocalServer::Answer pieces_of(const std::string& bytes, std::size_t limit) {
  return [bytes, limit](httplib::Request& /*request*/, httplib::Response& response) {
    response.set_content_provider(
        bytes.size(), "application/octet-stream",
        [bytes, limit](std::size_t start, std::size_t size, httplib::DataSink& sink) {
          sink.write(&bytes[start], std::min(size, limit));
          return size <= limit;
        });
  };
}

LocalServer::Answer status_only(int status) {
  return [status](httplib::Request& /*request*/, httplib::Response& response) { response.status = status; };
}

std::string counted_bytes(std::size_t size) {
  std::string bytes;
  for (int number = 0; bytes.size() < size; ++number) bytes += std::to_string(number) + '\0';
  return bytes.substr(0, size);
}

struct Hub : testing::Test {
  // NOLINTNEXTLINE(modernize-use-nodiscard): many tests want only the download.
  Path fetch() const { return fetch_model(model, progress); }
  [[nodiscard]] bool weights_arrive() const { return read_file(fetch() / "weights") == weights; }
  [[nodiscard]] auto fetching() const {
    return [this] { fetch(); };
  }

  void serve(httplib::Request& request, httplib::Response& response) const {
    const std::string folder = "/maker/model/resolve/c0ffee/";
    if (request.path == folder + "weights") return pieces_of(weights, weights.size())(request, response);
    (request.path == folder + "text/config" ? whole_file("{}") : status_only(404))(request, response);
  }

  std::string weights = counted_bytes(1'500'000);
  PinnedModel model{"maker/model", "c0ffee", {{"weights", std::ssize(weights), sha256(weights), "b10b"}}};
  LocalServer server{[this](auto& request, auto& response) { serve(request, response); }};

  ScratchFolder cache;
  Path blob = cache / "models--maker--model/blobs/b10b";
  Path partial = cache / "models--maker--model/blobs/b10b.incomplete";
  Path snapshot = cache / "models--maker--model/snapshots/c0ffee";
  std::array<ScopedVariable, 5> variables{{{"HF_ENDPOINT", server.url() + "/"},
                                           {"HF_HUB_CACHE", cache.path()},
                                           {"HF_HUB_OFFLINE", "0"},
                                           {"HF_TOKEN", ""},
                                           {"no_proxy", "*"}}};

  std::vector<std::string> notes;
  std::vector<Step> steps;
  Progress progress{[this](const std::string& note) { notes.push_back(note); },
                    [this](const Step& step) { steps.push_back(step); }};
};

TEST_F(Hub, FillsTheStandardLayout) {
  model.files.push_back({"text/config", 2, sha256("{}"), "c0f1"});
  EXPECT_EQ(fetch(), snapshot);
  EXPECT_TRUE(read_file(snapshot / "weights") == weights);
  EXPECT_EQ(read_symlink(snapshot / "weights"), "../../blobs/b10b");
  EXPECT_EQ(read_symlink(snapshot / "text/config"), "../../../blobs/c0f1");
  EXPECT_TRUE(exists(cache / ".locks/models--maker--model/b10b.lock"));
  EXPECT_FALSE(exists(partial));
  EXPECT_THAT(server.seen("Authorization"), ElementsAre("", ""));
}

TEST_F(Hub, AnnouncesTheSizeAndCountsBytesOverAllFiles) {
  model.files.push_back({"text/config", 2, sha256("{}"), "c0f1"});
  fetch();
  EXPECT_THAT(notes, ElementsAre(HasSubstr("maker/model (2 MB)")));
  EXPECT_TRUE(std::ranges::is_sorted(steps, {}, &Step::done));
  EXPECT_THAT(steps, Each(testing::FieldsAre(testing::_, testing::_, 1'500'002, Step::Unit::bytes)));
  EXPECT_EQ(steps.back().done, 1'500'002);
}

TEST_F(Hub, FindsTheCacheAsTheHubClientDoes) {
  const ScopedVariable no_cache("HF_HUB_CACHE", "");
  const ScopedVariable no_home("HF_HOME", "");
  const ScopedVariable user_cache("XDG_CACHE_HOME", cache / "user");
  EXPECT_EQ(fetch(), cache / "user/huggingface/hub/models--maker--model/snapshots/c0ffee");
  const ScopedVariable user("HOME", cache.path());
  const ScopedVariable home("HF_HOME", "~/models");
  EXPECT_EQ(fetch(), cache / "models/hub/models--maker--model/snapshots/c0ffee");
}

TEST_F(Hub, ReusesAFileOfTheRightSizeWithoutReadingOrWriting) {
  write_file(snapshot / "weights", std::string(weights.size(), 'x'));
  EXPECT_EQ(fetch(), snapshot);
  EXPECT_THAT(server.seen("Host"), IsEmpty());
  EXPECT_THAT(notes, IsEmpty());
  EXPECT_FALSE(exists(cache / ".locks"));
}

TEST_F(Hub, OfflineUsesABlobFromAnotherCommitAndNeverTheNetwork) {
  const ScopedVariable offline("HF_HUB_OFFLINE", "true");
  EXPECT_THAT(fetching(), fails_with("weights is missing or incomplete, and HF_HUB_OFFLINE"));
  write_file(blob, weights);
  EXPECT_TRUE(weights_arrive());
  EXPECT_THAT(server.seen("Host"), IsEmpty());
}

TEST_F(Hub, RepairsATruncatedOrDeletedBlob) {
  fetch();
  resize_file(blob, 10);
  EXPECT_TRUE(weights_arrive());
  remove(blob);
  EXPECT_TRUE(weights_arrive());
}

TEST_F(Hub, ResumesAPartialFile) {
  write_file(partial, weights.substr(0, 1000));
  EXPECT_TRUE(weights_arrive());
  EXPECT_THAT(server.seen("Range"), ElementsAre("bytes=1000-"));
}

TEST_F(Hub, ACompletePartialFileIsOnlyVerified) {
  write_file(partial, weights);
  EXPECT_TRUE(weights_arrive());
  EXPECT_THAT(server.seen("Range"), IsEmpty());
}

TEST_F(Hub, CopesWithAServerThatIgnoresTheRange) {
  write_file(partial, weights.substr(0, 1000));
  server.answer_with(whole_file(weights));
  EXPECT_TRUE(weights_arrive());
  EXPECT_THAT(server.seen("Range"), ElementsAre("bytes=1000-"));
}

TEST_F(Hub, StartsAgainAfterADamagedOrOverlongPartialFile) {
  for (const auto& damaged : {std::string("junk"), weights + "junk"}) {
    remove(blob);
    write_file(partial, damaged);
    EXPECT_TRUE(weights_arrive());
  }
  EXPECT_THAT(server.seen("Range"), ElementsAre("bytes=4-", "", ""));
}

TEST_F(Hub, ReconnectsForAsLongAsItGetsFurther) {
  server.answer_with(pieces_of(weights, 300'000));
  EXPECT_TRUE(weights_arrive());
  EXPECT_THAT(server.seen("Range"),
              ElementsAre("", "bytes=300000-", "bytes=600000-", "bytes=900000-", "bytes=1200000-"));
}

TEST_F(Hub, GivesUpOnAServerThatAlwaysDropsAtTheSamePlace) {
  server.answer_with([&](auto& request, auto& response) {
    request.ranges.clear();
    pieces_of(weights, 1000)(request, response);
  });
  EXPECT_THAT(fetching(), fails_with("cannot download " + server.url()));
  EXPECT_EQ(file_size(partial), 1000);
}

TEST_F(Hub, GivesUpOnAStalledServer) {
  const ScopedVariable timeout("HF_HUB_DOWNLOAD_TIMEOUT", "1");
  std::promise<void> finished;
  server.answer_with([until = finished.get_future().share()](auto&, auto&) { until.wait(); });
  EXPECT_THAT(fetching(), fails_with("nothing arrived for 1 s"));
  finished.set_value();
}

TEST_F(Hub, RetriesABusyServerButNotAMissingFile) {
  server.answer_with([&](auto& /*request*/, auto& response) {
    response.status = server.seen("Host").size() == 1 ? 503 : 404;
  });
  EXPECT_THAT(fetching(), fails_with("c0ffee/weights: the server answered HTTP 404"));
  EXPECT_EQ(server.seen("Host").size(), 2);
}

TEST_F(Hub, KeepsNothingThatFailsTheHash) {
  server.answer_with(whole_file(std::string(weights.size(), 'x')));
  EXPECT_THAT(fetching(), fails_with("pinned SHA-256"));
  EXPECT_TRUE(is_empty(blob.parent_path()));
  EXPECT_TRUE(is_empty(snapshot));
}

TEST_F(Hub, ASignInPageDoesNotCostThePartialFile) {
  write_file(partial, weights.substr(0, 1000));
  server.answer_with(whole_file("<html>"));
  EXPECT_THAT(fetching(), fails_with("offers 6 bytes, but the file has 1500000"));
  EXPECT_EQ(file_size(partial), 1000);
}

TEST_F(Hub, StopsAnEndlessAnswer) {
  server.answer_with([&](auto& /*request*/, httplib::Response& response) {
    response.set_chunked_content_provider(
        "application/octet-stream",
        [&](std::size_t, httplib::DataSink& sink) { return sink.write(weights.data(), 4096); });
  });
  EXPECT_THAT(fetching(), fails_with("more than the expected 1500000 bytes"));
}

TEST_F(Hub, TheTokenDoesNotFollowARedirectElsewhere) {
  const ScopedVariable token("HF_TOKEN", "hf_secret\n");
  LocalServer storage(pieces_of(weights, 1'000'000));
  server.answer_with([&](auto& request, auto& response) {
    request.ranges.clear();
    response.set_redirect(storage.url() + "/blob");
  });
  EXPECT_TRUE(weights_arrive());
  EXPECT_THAT(server.seen("Authorization"), ElementsAre("Bearer hf_secret", "Bearer hf_secret"));
  EXPECT_THAT(storage.seen("Authorization"), ElementsAre("", ""));
  EXPECT_THAT(storage.seen("Range"), ElementsAre("", "bytes=1000000-"));
}

TEST_F(Hub, ARefusedTokenIsBlamedButNotShown) {
  const ScopedVariable token("HF_TOKEN", "hf_secret");
  server.answer_with(status_only(401));
  EXPECT_THAT(fetching(), testing::ThrowsMessage<Error>(testing::AllOf(HasSubstr("401 to the access token"),
                                                                       testing::Not(HasSubstr("secret")))));
}

TEST_F(Hub, AThrowingCallbackStopsTheDownloadAndTheNextOneResumes) {
  server.answer_with(pieces_of(weights, 500'000));
  const Progress stopping{.step = [](const Step& step) {
    if (step.done > 0) throw std::out_of_range("stop");
  }};
  EXPECT_THROW(fetch_model(model, stopping), std::out_of_range);
  const auto kept = file_size(partial);
  EXPECT_TRUE(weights_arrive());
  EXPECT_EQ(server.seen("Range").at(1), fmt::format("bytes={}-", kept));
}

// The lock belongs to an open file and not to a process, so two threads contend as two processes would.
TEST_F(Hub, ASecondFetchWaitsForTheFirstAndDownloadsNothing) {
  std::promise<void> waiting;
  const Progress second_progress{.note = [&](const std::string& note) {
    if (note.starts_with("Waiting")) waiting.set_value();
  }};
  std::promise<void> requested;
  server.answer_with([&, until = waiting.get_future().share()](auto& request, auto& response) {
    requested.set_value();
    until.wait_for(10s);
    serve(request, response);
  });
  auto first = std::async(std::launch::async, [&] { return weights_arrive(); });
  ASSERT_EQ(requested.get_future().wait_for(10s), std::future_status::ready);
  EXPECT_TRUE(read_file(fetch_model(model, second_progress) / "weights") == weights);
  EXPECT_TRUE(first.get());
  EXPECT_EQ(server.seen("Host").size(), 1);
}

TEST_F(Hub, AnUnusableCacheIsNamedWithTheRemedy) {
  write_file(cache / ".locks", "a file");
  EXPECT_THAT(fetching(), fails_with("Not a directory. HF_HUB_CACHE chooses"));
}

}  // namespace
}  // namespace fieldmark
