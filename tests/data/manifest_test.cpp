#include "data/listing.hpp"
#include "fieldmark/data/number.hpp"
#include "fieldmark/data/picture.hpp"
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

TEST_F(Manifest, FindsFilesWhoseNamesAnotherSystemSpeltOtherwise) {
  for (const char* name : {"héron/Été.jpg", "héron/b.jpg", "héron/B.jpg"}) write_file(folder() / name, "");
  const Dataset dataset =
      read("path,label\nHE\u0301RON/e\u0301te\u0301.JPG,x\nHéron/B.jpg,x\nhéron/b.JPG,x\n");
  EXPECT_EQ(dataset.items.at(0).file, folder() / "héron/Été.jpg");
  EXPECT_EQ(dataset.items.at(1).file, folder() / "héron/B.jpg");
  EXPECT_FALSE(exists(dataset.items.at(2).file));  // It could mean either.
  EXPECT_THAT(dataset.notes, ElementsAre(testing::HasSubstr("are taken to mean it: 2, first HE")));
}

TEST_F(Manifest, LabelsThatMayBeSlipsStayApartWithANote) {
  const std::vector<std::tuple<std::string, std::string, int, std::string>> cases{
      {"wren", "ｗｒｅｎ", 1, R"("ｗｒｅｎ" is read as "wren")"},
      {"カモ", "ｶﾓ", 1, "is read as"},
      {"wren", "Wren.", 2, R"("wren" and "Wren." are read as two classes)"},
      {"grey heron", "grey_heron", 2, "two classes"},
      {"1", "1.0", 2, "two classes"},
      {"wren", "NA", 2, "If it means no label"},
      {"B", "B-", 2, ""},
      {"1-12", "11-2", 2, ""},
      {"1.5", "15", 2, ""},
      {"m2", "m²", 2, ""},
      {"dent", "none", 2, ""}};
  for (const auto& [one, other, classes, note] : cases) {
    const Dataset dataset = read(fmt::format("label\n{0}\n{0}\n{1}\n", one, other), {.needs_paths = false});
    EXPECT_EQ(classes_of(dataset.items).names.size(), classes) << other;
    EXPECT_EQ(dataset.notes.size(), note.empty() ? 0 : 1) << other;
    EXPECT_THAT(dataset.notes, testing::Each(testing::HasSubstr(note)));
  }
}

TEST_F(Manifest, ALastRowOfTotalsIsNoClass) {
  const DatasetOptions numeric{.needs_paths = false, .feature_columns = "all"};
  const Dataset dataset = read("label,mass\na,１２\nb,3\nTotal:,15\n", numeric);
  EXPECT_THAT(skipped(dataset), ElementsAre("labels.csv: line 4 sums up the rows above it"));
  EXPECT_EQ(dataset.features->values(0, 0), 12);
  EXPECT_EQ(read("label,mass\npoor,1\ngood,9\naverage,4\n", numeric).items.size(), 3);
  EXPECT_EQ(read("label,mass\ntotal,1\npartial,3\ntotal,15\n", numeric).items.size(), 3);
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

TEST_F(Manifest, TakesTheColumnsThatOptionsName) {
  const Dataset dataset =
      read("Survey\nshot,label,Kind\na.jpg,7,cat\n", {.path_column = "shot", .label_column = "kind"});
  EXPECT_THAT(listed(dataset), ElementsAre("a.jpg|cat|"));
  EXPECT_THAT(dataset.columns, ElementsAre("label"));
  EXPECT_THAT(listed(read("path\na.jpg\n", {.needs_labels = false})), ElementsAre("a.jpg||"));
  EXPECT_THAT([&] { return read("path,y\na,b\n", {.label_column = "z"}); },
              fails_with(R"(has the columns "path", "y")"));
  EXPECT_THAT(reading("x,label\n1,a\n"), fails_with("--feature-columns all"));
}

class Numeric : public Manifest {
 protected:
  [[nodiscard]] Dataset table(std::string_view text, const std::string& columns = "all",
                              const std::string& label = "") const {
    return read(text, {.needs_paths = false, .label_column = label, .feature_columns = columns});
  }

  /// Row by row.
  static std::vector<float> numbers(const Dataset& dataset) {
    const Matrix values = feature_values(*dataset.features, dataset.items);
    return {values.data(), values.data() + values.size()};
  }
};

TEST_F(Numeric, AllLeavesOutTextAndIdentifiersAndSaysSo) {
  const Dataset dataset =
      table(",PlantId,width,site,acid,label,split\n0,7,1.5,Oslo,2,a,test\n1,8,-2e1,Bern,3,b,\n");
  EXPECT_THAT(dataset.features->names, ElementsAre("width", "acid"));
  EXPECT_THAT(numbers(dataset), ElementsAre(1.5, 2, -20, 3));
  EXPECT_THAT(dataset.columns, ElementsAre("column 1", "PlantId", "site"));
  EXPECT_THAT(listed(dataset), ElementsAre("|a|test", "|b|"));
  EXPECT_THAT(dataset.notes,
              ElementsAre(testing::HasSubstr(R"("column 1", "PlantId")"), testing::HasSubstr(R"("site")")));
}

TEST_F(Numeric, ListsColumnsInTheOrderGiven) {
  const std::vector<std::pair<std::string, std::vector<float>>> cases{
      {"px2,Sepal_Length", {4, 2}}, {"2-4", {2, 3, 4}},
      {"px1..last", {3, 4, 6}},     {"PX*", {3, 4}},
      {"w, cm,px1", {6, 3}},        {"all,-px*", {2, 6}},
      {"all,id", {1, 2, 3, 4, 6}},  {"px2:px1,px2", {4, 3}}};
  const std::string text = "id,sepal length,px1,px2,label,\"w, cm\"\n1,2,3,4,5,6\n";
  for (const auto& [list, expected] : cases) EXPECT_EQ(numbers(table(text, list)), expected) << list;
  EXPECT_THAT([&] { return table(text, "petal"); }, fails_with(R"(lists "petal")"));
  EXPECT_THAT([&] { return table(text, "px1,label"); }, fails_with("which is the label"));
  EXPECT_THAT([&] { return table("x,label\nred,a\n", "x"); }, fails_with(R"(line 2 has "red")"));
}

TEST_F(Numeric, SkipsRowsWithBadCellsAndKeepsTheOthersInStep) {
  const Dataset dataset =
      table("x,y,label\n1,2,a\nNA,3,a\nx,y,label\n4,4o,b\n1e60,5,b\n6,7,\n8,9,b\ninf,1,b\n", "x,y");
  EXPECT_THAT(numbers(dataset), ElementsAre(1, 2, 8, 9));
  EXPECT_THAT(skipped(dataset),
              ElementsAre(R"(labels.csv: line 3 has no value under "x")",
                          R"(labels.csv: line 5 has "4o" under "y", which is not a number)",
                          R"(labels.csv: line 6 has "1e60" under "x", which is too large for float32)",
                          "labels.csv: line 7 has no label",
                          R"(labels.csv: line 9 has "inf" under "x", which is not a number)"));
}

TEST_F(Numeric, TellsDecimalMarksFromOtherCellsOrStops) {
  EXPECT_THAT(numbers(table("x;y;label\n1,250;1.200;a\n2,5;950;b\n")), ElementsAre(1.25, 1200, 2.5, 950));
  EXPECT_THAT(numbers(table("x;y;label\n1.250;1,200;a\n2.5;950;b\n")), ElementsAre(1.25, 1200, 2.5, 950));
  EXPECT_THAT(numbers(table("x,label\n1.250,a\n")), ElementsAre(1.25));
  EXPECT_THAT([&] { return table("x;label\n950;a\n1,250;a\n"); },
              fails_with(R"(line 3: the comma in "1,250")"));
}

TEST_F(Numeric, ReadsATableWithNoHeaderWhenTheLabelIsGivenByPlace) {
  EXPECT_THAT(numbers(table("5.5,1,setosa\n7,3,other\n", "all", "last")), ElementsAre(5.5, 1, 7, 3));
  EXPECT_THAT(listed(table("5,1,0\n7,3,0\n", "all", "1")), ElementsAre("|5|", "|7|"));
  EXPECT_THAT(numbers(table("0,1,2\n7,3,a\n", "all", "last")), ElementsAre(7, 3));
}

TEST_F(Numeric, RowsThatShareAFileAreAllKept) {
  const Dataset dataset = table("file,area,label\na.tif,1,x\na.tif,2,x\n");
  EXPECT_THAT(numbers(dataset), ElementsAre(1, 2));
  EXPECT_THAT(dataset.columns, ElementsAre("file"));
}

TEST(Number, ReadsWhatSpreadsheetsWrite) {
  const std::vector<std::pair<std::string, double>> cases{
      {"1,234.5", 1234.5}, {"1.234,5", 1234.5},  {"1\u00A0234,5", 1234.5},
      {"1’234.5", 1234.5}, {"1,23,456", 123456}, {"0,125", 0.125},
      {"−2,5", -2.5},      {"(2.5)", -2.5},      {"-$3", -3},
      {"3,5 €", 3.5},      {"+.5", 0.5},         {"25 %", 0.25},
      {"1,5E-2", 0.015},   {"TRUE", 1},          {"1234.567", 1234.567}};
  for (const auto& [cell, value] : cases) {
    EXPECT_DOUBLE_EQ(read_number(cell).value(false), value) << cell;
    EXPECT_FALSE(read_number(cell).is_ambiguous()) << cell;
  }
  for (const char* cell :
       {"", "-", "nan", "1-2", "--3", "1,2,3", "01.02.2024", "2024-01-02", "12 34", "5 kg", "0x1F", "<5"})
    EXPECT_FALSE(read_number(cell).is_number()) << cell;
}

}  // namespace
}  // namespace fieldmark
