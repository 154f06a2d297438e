#include "data/listing.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;

class Manifest : public testing::Test {
 protected:
  [[nodiscard]] Dataset read(std::string_view text, const DatasetOptions& options = {}) const {
    write_file(folder() / "labels.csv", text);
    return read_dataset(folder() / "labels.csv", options);
  }

  [[nodiscard]] auto reading(std::string_view text) const {
    return [this, text] { return read(text); };
  }

  [[nodiscard]] Path folder() const { return canonical(scratch_.path()); }

 private:
  ScratchFolder scratch_;
};

TEST_F(Manifest, KeepsItsOrderAndTheUsersColumns) {
  const Dataset dataset = read(",site,path,label,split\n0,007,b.jpg,dog,Testing\n1,\"1,5\",a.jpg,cat,\n");
  EXPECT_THAT(listed(dataset), ElementsAre("b.jpg|dog|test", "a.jpg|cat|"));
  EXPECT_THAT(dataset.columns, ElementsAre("column 1", "site"));
  EXPECT_THAT(dataset.items[0].cells, ElementsAre("0", "007"));
  EXPECT_EQ(dataset.items[0].file, folder() / "b.jpg");
}

TEST_F(Manifest, FindsColumnsUnderOtherNames) {
  EXPECT_THAT(listed(read("Species\n\nFile_Name;Class;Set\na.jpg;cat;val\n")), ElementsAre("a.jpg|cat|val"));
  EXPECT_THAT(read("image,path,species,label,set\n1,a.jpg,felis,cat,B\n").columns,
              ElementsAre("image", "species", "set"));
  EXPECT_THAT(reading("path,class,species\na.jpg,aves,crow\n"),
              fails_with(R"(columns "class" and "species")"));
}

TEST_F(Manifest, SkipsRowsWithAReasonAndKeepsCounting) {
  const Dataset dataset =
      read("path,label\na.jpg,cat\nb.jpg, \n\n./a.jpg,Cat\n,dog\npath,label\nc.jpg,dog\n");
  EXPECT_THAT(listed(dataset), ElementsAre("a.jpg|cat|", "c.jpg|dog|"));
  EXPECT_THAT(skipped(dataset), ElementsAre("b.jpg: line 3 has no label",
                                            "./a.jpg: line 5 repeats the file and label of line 2",
                                            "labels.csv: line 6 has no path"));
  EXPECT_EQ(dataset.items[1].source_row, 4);
  EXPECT_EQ(dataset.source_rows, 5);
}

TEST_F(Manifest, LabelsTakeTheirCommonestSpelling) {
  const Dataset dataset =
      read("path,label\n1,GREY HÉRON\n2,grey héron\n3,\" grey\u00A0 héron \"\n4,grey he\u0301ron\n");
  EXPECT_THAT(classes_of(dataset.items).names, ElementsAre("grey héron"));
  EXPECT_EQ(dataset.notes.size(), 2);
}

TEST_F(Manifest, FindsWindowsPathsAndKeepsThemAsGiven) {
  write_file(folder() / "cat/1.jpg", "");
  write_file(folder() / "1.jpg", "");
  for (const std::string path :
       {R"(cat\1.jpg)", R"(.\cat\1.jpg)", R"(C:\photos\cat\1.jpg)", R"(\\server\share\cat\1.jpg)"}) {
    const Item item = read("path,label\n" + path + ",cat\n").items.at(0);
    EXPECT_EQ(item.file.lexically_normal(), folder() / "cat/1.jpg");
    EXPECT_EQ(item.path, path);
  }
}

TEST_F(Manifest, SaysWhenItGuessesTheEncoding) {
  EXPECT_THAT(read("path,label\n1,h\xE9ron\n").notes,
              ElementsAre(testing::StartsWith("labels.csv is read as ")));
  EXPECT_THAT(read("path,label\n1,héron\n").notes, ElementsAre());
}

TEST_F(Manifest, NeedsNoPathsBesideVectors) {
  EXPECT_THAT(listed(read("label\ncat\ncat\n", {.needs_paths = false})), ElementsAre("|cat|", "|cat|"));
  EXPECT_THAT(reading("label\ncat\n"), fails_with(R"(a column named "path"; it has "label")"));
}

TEST_F(Manifest, SaysWhatIsWrong) {
  EXPECT_THAT(reading("path,label,split\na,cat,train\n\nb,cat,fold3\n"),
              fails_with(R"(labels.csv, line 4: the split "fold3")"));
  EXPECT_THAT(reading("path,kind\na,cat\n"), fails_with(R"(a column named "label"; it has "path", "kind")"));
  EXPECT_THAT(reading("path,label\n"), fails_with("no row with both a path and a label"));
}

}  // namespace
}  // namespace fieldmark
