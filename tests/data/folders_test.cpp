#include "data/listing.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

class Folders : public testing::Test {
 protected:
  void add(const std::vector<std::string>& files) const {
    for (const std::string& file : files) write_file(root() / file, "");
  }

  [[nodiscard]] Dataset read(const std::vector<std::string>& files) const {
    add(files);
    return read_dataset(root());
  }

  [[nodiscard]] Path root() const { return scratch_ / "data"; }

 private:
  ScratchFolder scratch_;
};

TEST_F(Folders, ListsClassesInByteOrder) {
  const Dataset dataset = read({"héron/1.JPG", "cat/b", "cat/2020/a.png", "cat x/1.jpg"});
  EXPECT_THAT(listed(dataset),
              ElementsAre("cat x/1.jpg|cat x|", "cat/2020/a.png|cat|", "cat/b|cat|", "héron/1.JPG|héron|"));
  EXPECT_EQ(dataset.source_rows, 4);
  EXPECT_EQ(dataset.items[2].source_row, 2);
  EXPECT_TRUE(equivalent(dataset.items[2].file, root() / "cat/b"));
  EXPECT_THAT(classes_of(dataset.items),
              testing::FieldsAre(ElementsAre("cat", "cat x", "héron"), ElementsAre(1, 0, 0, 2)));
}

TEST_F(Folders, PassesOverClutterQuietly) {
  const Dataset dataset =
      read({"cat/1.jpg", ".DS_Store", "cat/._1.jpg", "__MACOSX/cat/1.jpg", "cat/Thumbs.db",
            ".ipynb_checkpoints/1.jpg", "cat/@eaDir/1.jpg/small.jpg", "cat/1.XML", "notes/a.txt", "LICENSE",
            "out/result.json", "out/images.csv", "out/thumbnails/1.jpg"});
  EXPECT_THAT(listed(dataset), ElementsAre("cat/1.jpg|cat|"));
  EXPECT_THAT(dataset.skipped, IsEmpty());
}

TEST_F(Folders, ReadsSplitsInAnySpellingAndListsWhatHasNoLabel) {
  const Dataset dataset = read({"Train/cat/1.jpg", "Train/dog/1.jpg", "valid/Cat/1.jpg", "test_set/cat/1.jpg",
                                "test_set/9.jpg", "extra/cat/1.jpg", "cover.jpg", "truth.csv"});
  EXPECT_THAT(listed(dataset), ElementsAre("Train/cat/1.jpg|cat|train", "Train/dog/1.jpg|dog|train",
                                           "test_set/cat/1.jpg|cat|test", "valid/Cat/1.jpg|cat|val"));
  EXPECT_THAT(skipped(dataset), ElementsAre(StartsWith("cover.jpg: it is outside"),
                                            StartsWith("extra/cat/1.jpg: it is outside"),
                                            StartsWith("test_set/9.jpg: it is not in a class folder")));
  EXPECT_THAT(dataset.notes, ElementsAre(R"(The label "Cat" is read as "cat".)"));
}

TEST_F(Folders, AClassMayBeNamedLikeASplit) {
  EXPECT_THAT(classes_of(read({"bus/a/1.jpg", "car/a/1.jpg", "train/a/1.jpg"}).items).names,
              ElementsAre("bus", "car", "train"));
  remove_all(root());
  EXPECT_THAT(listed(read({"invalid/1.jpg", "valid/1.jpg"})),
              ElementsAre("invalid/1.jpg|invalid|", "valid/1.jpg|valid|"));
}

TEST_F(Folders, AFolderAroundTheClassesIsPointedOut) {
  EXPECT_THAT(read({"pets/cat/1.jpg", "pets/dog/1.jpg"}).notes,
              ElementsAre(StartsWith(R"(All images are read as the one class "pets")")));
  EXPECT_THAT(read({"pets/1.jpg"}).notes, IsEmpty());
}

TEST_F(Folders, SingleLettersAndNamesInOldEncodingsStayApart) {
  EXPECT_THAT(classes_of(read({"train/A/1", "test/a/1", "train/p\xE9/1", "train/p\xE8/1"}).items).names,
              ElementsAre("A", "a", "p%E8", "p%E9"));
}

TEST_F(Folders, FollowsLinksButListsNoFolderTwice) {
  add({"cat/1.jpg", "dog/1.jpg", "../elsewhere/1.jpg", "../private/1.jpg"});
  create_directory_symlink(Path("../elsewhere"), root() / "bird");
  create_directory_symlink(Path("../dog"), root() / "cat/other");
  create_directory_symlink(Path(".."), root() / "dog/loop");
  create_directory_symlink(Path("../.."), root() / "dog/up");
  create_symlink(Path("gone.jpg"), root() / "dog/2.jpg");
  const Dataset dataset = read({});
  EXPECT_THAT(listed(dataset),
              ElementsAre("bird/1.jpg|bird|", "cat/1.jpg|cat|", "dog/1.jpg|dog|", "dog/2.jpg|dog|"));
  EXPECT_THAT(skipped(dataset),
              ElementsAre(StartsWith("cat/other: it links"), StartsWith("dog/loop"), StartsWith("dog/up")));
}

TEST_F(Folders, SaysWhatIsNeeded) {
  const auto reading = [&] { read_dataset(root()); };
  EXPECT_THAT(reading, fails_with("No such file or directory; give a folder of class folders"));
  add({"cat/notes.txt"});
  EXPECT_THAT(reading, fails_with("holds no images: put each class's images in a folder"));
  add({"1.jpg"});
  EXPECT_THAT(reading, fails_with("has images but no class folders"));
  add({"train/1.jpg", "test/1.jpg"});
  EXPECT_THAT(reading, fails_with("has images but no class folders"));
}

TEST_F(Folders, ListsUnlabelledFilesAndFolders) {
  add({"new/b/1.jpg", "new/notes.txt", "named.txt", "none/notes.txt"});
  const Dataset dataset = list_images({root() / "named.txt", root() / "new"});
  EXPECT_THAT(listed(dataset),
              ElementsAre((root() / "named.txt||").string(), (root() / "new/b/1.jpg||").string()));
  EXPECT_THAT([&] { list_images({root() / "none"}); }, fails_with("there are no images in"));
  EXPECT_THAT([&] { list_images({root() / "gone.jpg"}); }, fails_with("gone.jpg"));
}

TEST(SharedFolders, SideFilesDoNotBecomeClasses) {
  if (!exists(shared_data())) GTEST_SKIP() << shared_data() << " is absent";
  for (const auto& [name, count] : {std::pair{"birds", 20}, {"grocery", 6}}) {
    const Dataset dataset = read_dataset(shared_data() / name);
    EXPECT_EQ(classes_of(dataset.items).names.size(), count);
    EXPECT_THAT(skipped(dataset), IsEmpty());
  }
}

}  // namespace
}  // namespace fieldmark
