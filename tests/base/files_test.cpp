#include "fieldmark/base/files.hpp"

#include "fieldmark/base/hash.hpp"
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

TEST(Hash, MatchesThePublishedVectors) {
  const ScratchFolder folder;
  write_file(folder / "million", std::string(1'000'000, 'a'));
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sha256_of_file(folder / "million"),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

}  // namespace
}  // namespace fieldmark
