#include "fieldmark/base/workers.hpp"

#include <algorithm>
#include <numeric>

#include "fieldmark/base/parcel.hpp"
#include "fieldmark/base/stopping.hpp"
#include "support/local_workers.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

/// Answers a task with the set-up and the task.
LocalWorkers::Perform echo(std::string_view sent) {
  const OpenedSetup opened = open_setup(sent);
  return [start = fmt::format("{} {} ", opened.kind, opened.setup)](std::string_view task) {
    return start + std::string(task);
  };
}

/// Shares out `count` tasks, and gives their numbers as they were received.
std::vector<std::size_t> received(Workers& workers, std::size_t count, bool in_order,
                                  const Progress& progress = {}) {
  std::size_t made = 0;
  std::vector<std::size_t> numbers;
  const auto next = [&](int threads) -> std::optional<std::string> {
    EXPECT_LE(made - numbers.size(), 3 * threads);
    if (made == count) return std::nullopt;
    return std::to_string(made++);
  };
  const auto receive = [&](std::size_t number, std::string_view answer) {
    EXPECT_EQ(answer, fmt::format("kind set-up {}", number));
    numbers.push_back(number);
  };
  share_out({"kind", "set-up", next, receive, in_order}, workers, progress);
  return numbers;
}

TEST(Workers, EachAnswerComesOnceAndFewTasksAreOnTheirWay) {
  std::vector<std::size_t> all(100);
  std::iota(all.begin(), all.end(), 0);
  LocalWorkers workers(echo);
  EXPECT_EQ(received(workers, 100, true), all);
  const auto as_they_came = received(workers, 100, false);
  EXPECT_NE(as_they_came, all);
  EXPECT_TRUE(std::ranges::is_permutation(as_they_came, all));
  EXPECT_EQ(workers.record().most_waiting, 6);
}

TEST(Workers, NoTaskMeansNoConnection) {
  LocalWorkers workers(echo);
  EXPECT_TRUE(received(workers, 0, false).empty());
  EXPECT_EQ(workers.record().channels, 0);
}

TEST(Workers, AnEmptyClusterIsToldOnceAndAWaitCanBeStopped) {
  LocalWorkers workers(echo, [] { return 0; });
  std::vector<std::string> notes;
  const Progress noting{.note = [&](const std::string& text) { notes.push_back(text); }};
  EXPECT_EQ(received(workers, 10, false, noting).size(), 10);
  EXPECT_THAT(notes, testing::ElementsAre(testing::HasSubstr("no workers")));

  std::stop_source stop;
  const Progress stopping{.note = [&](const std::string& /*text*/) { stop.request_stop(); }};
  EXPECT_THROW(with_stop_token(stop.get_token(), [&] { received(workers, 10, false, stopping); }), Stopped);
}

TEST(Workers, AnotherVersionIsRefused) {
  EXPECT_THAT([] { open_setup(ParcelWriter().text("0.0.1").finish()); },
              fails_with("the job comes from fieldmark 0.0.1"));
}

TEST(Parcel, ValuesComeBackAndAShortOneIsRefused) {
  const Matrix matrix{{1, 2, 3}, {4, 5, 6}};
  const std::string text("a\0b", 3);
  const std::string bytes = ParcelWriter().value(-7).text(text).matrix(Matrix(0, 4)).matrix(matrix).finish();
  const auto read = [&](std::size_t size) {
    ParcelReader reader(std::string_view(bytes).substr(0, size));
    return reader.value<int>() == -7 && reader.text() == text && reader.matrix().cols() == 4 &&
           reader.matrix() == matrix && reader.at_end();
  };
  EXPECT_TRUE(read(bytes.size()));
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THAT([&] { read(size); }, fails_with("damaged"));
}

}  // namespace
}  // namespace fieldmark
