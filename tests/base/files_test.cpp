#include "fieldmark/base/files.hpp"

#include <future>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/http.hpp"
#include "fieldmark/base/json.hpp"
#include "fieldmark/base/staging.hpp"
#include "fieldmark/base/stopping.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

TEST(Files, WritingReplacesTheFileAndLeavesNothingElse) {
  const ScratchFolder folder;
  write_file(folder / "deep/file", "old");
  write_file(folder / "deep/file", std::vector<std::string_view>{"new ", "text"});
  EXPECT_EQ(read_file(folder / "deep/file"), "new text");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "deep"), {}), 1);
}

TEST(Files, AFailedWriteNamesTheFileAndCleansUp) {
  const ScratchFolder folder;
  write_file(folder / "taken/inner", "kept");
  EXPECT_THAT([&] { write_file(folder / "taken", "text"); }, fails_with("taken: Is a directory"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ReadingNamesTheFileAndTheCause) {
  const ScratchFolder folder;
  EXPECT_THAT([&] { read_file(folder / "absent"); }, fails_with("absent: No such file"));
  EXPECT_THAT([&] { read_file(folder.path()); }, fails_with("not a regular file"));
}

TEST(Staging, ThreadsTakeTurnsSoAPairIsNeverMixed) {
  const ScratchFolder folder;
  const auto write_pairs = [&](const std::string& text) {
    for (int round = 0; round < 5; ++round) {
      Staging staging(folder / "first");
      write_file(staging.stage(), text);
      write_file(staging.stage("inner/second"), text);
      staging.commit();
      EXPECT_EQ(read_file(folder / "first") + read_file(folder / "inner/second"), text + text);
    }
  };
  std::vector<std::future<void>> writers(4);
  for (std::size_t index = 0; index < writers.size(); ++index)
    writers[index] = std::async(std::launch::async, write_pairs, std::to_string(index));
  for (auto& writer : writers) writer.get();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

TEST(Staging, AJobThatWaitsForItsTurnCanBeStopped) {
  const ScratchFolder folder;
  const Staging held(folder / "file");
  std::stop_source source;
  const auto wait = [&] {
    source.request_stop();
    write_file(folder / "file", "text");
  };
  EXPECT_THROW(with_stop_token(source.get_token(), wait), Stopped);
}

TEST(Staging, AFolderInTheWayStopsTheCommitBeforeAnythingChanges) {
  const ScratchFolder folder;
  write_file(folder / "first", "old");
  write_file(folder / "second/mine", "kept");
  Staging staging(folder / "first");
  for (const Path& staged : {staging.stage(), staging.stage("second")}) write_file(staged, "new");
  EXPECT_THAT([&] { staging.commit(); }, fails_with("second: Is a directory"));
  EXPECT_EQ(read_file(folder / "first") + read_file(folder / "second/mine"), "oldkept");
}

TEST(Staging, APlanThatLeadsOutOfItsFolderIsNotFollowed) {
  const ScratchFolder folder;
  write_file(folder / "mine", "kept");
  const Path hidden = Staging(folder / "run/file").stage().parent_path().parent_path();
  create_directory_symlink("..", folder / "run/link");
  for (const Path& name : {Path("../mine"), Path("link/mine"), folder / "mine"}) {
    write_file(hidden / "plan", "-" + name.string());
    EXPECT_THAT([&] { write_file(folder / "run/file", "text"); }, fails_with("is damaged"));
  }
  EXPECT_EQ(read_file(folder / "mine"), "kept");
}

TEST(Json, DeepNestingIsRefusedButBracketsInTextAreNot) {
  const std::string brackets(100'000, '[');
  EXPECT_THAT([&] { parse_checked_json(brackets, "the file"); }, fails_with("the file: it is nested"));
  EXPECT_EQ(parse_checked_json(R"("\")" + brackets + '"', "the file"), '"' + brackets);
}

TEST(WebAddress, OnlyThisMachineIsLoopback) {
  const auto is_loopback = [](const std::string& origin) { return WebAddress{origin}.is_loopback(); };
  for (const char* origin : {"http://LocalHost", "https://127.8.0.1:80", "http://[::1]", "http://[::1]:8"})
    EXPECT_TRUE(is_loopback(origin)) << origin;
  for (const char* origin : {"http://127.0.0.256", "http://127.0.0.1.example", "http://localhost.example:80",
                             "http://128.0.0.1", "http://[::2]"})
    EXPECT_FALSE(is_loopback(origin)) << origin;
}

TEST(Hash, MatchesThePublishedVectors) {
  const ScratchFolder folder;
  write_file(folder / "million", std::string(1'000'000, 'a'));
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sha256_of_file(folder / "million"),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

}  // namespace
}  // namespace fieldmark
