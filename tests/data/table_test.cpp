#include "fieldmark/data/table.hpp"

#include "fieldmark/base/random.hpp"
#include "fieldmark/data/text.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;
using Cells = std::vector<std::string>;

Table read(std::string_view text, const Cells& header_names = {"path"}) {
  const ScratchFolder folder;
  write_file(folder / "table.csv", text);
  return read_table(folder / "table.csv", header_names);
}

std::string utf16(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

TEST(Table, ReadsTheSameHoweverItWasSaved) {
  const Cells files{
      "path,label\na.jpg,\"héron, cendré\"\nb.jpg,bécasse\n",
      "\xEF\xBB\xBFpath,label\r\na.jpg,\"héron, cendré\"\r\nb.jpg,bécasse",
      "```csv\npath,label\na.jpg,\"héron, cendré\"\nb.jpg,bécasse\n```\n",
      "path;label\ra.jpg;héron, cendré\rb.jpg;bécasse\r",
      "sep=;\nBirds, by site, 2020\n;;\npath;label;\na.jpg;héron, cendré;\n\nb.jpg ; bécasse;\n;;\n",
      "path;label\r\na.jpg;h\351ron, cendr\351\r\nb.jpg;b\351casse\r\n",
      utf16(u"\uFEFFpath\tlabel\r\na.jpg\théron, cendré\r\nb.jpg\tbécasse\r\n")};
  for (const std::string& file : files) {
    const Table table = read(file);
    EXPECT_THAT(table.columns, ElementsAre("path", "label")) << file;
    EXPECT_THAT(table.rows, ElementsAre(Cells{"a.jpg", "héron, cendré"}, Cells{"b.jpg", "bécasse"})) << file;
  }
}

TEST(Table, FewAccentsAreReadAsWindows1252AndOtherScriptsAsThemselves) {
  const std::vector<std::pair<std::string, std::string>> labels{
      {"Troms\370", "Tromsø"},    {"bl\345b\346r", "blåbær"},
      {"gr\366\337e", "größe"},   {"ni\361o", "niño"},
      {"\265m 5\260C", "µm 5°C"}, {"\352\356\370\352\340 \361\356\341\340\352\340", "кошка собака"}};
  for (const auto& [bytes, label] : labels) {
    std::string file = "path,label\r\n";
    for (int row = 0; row < 16; ++row) file += fmt::format("images/IMG_{}.jpg,{}\r\n", row, bytes);
    EXPECT_EQ(read(file).rows.at(0).at(1), label);
  }
}

TEST(Table, ALongFilesEncodingIsToldFromAccentsAnywhereInIt) {
  const Table table = read("path,label\n" + std::string(300'000, '\n') + "a.jpg,h\351ron cendr\351 \200\n");
  EXPECT_THAT(table.rows, ElementsAre(Cells{"a.jpg", "héron cendré €"}));
}

TEST(Text, LinesEndInAnyWay) {
  const ScratchFolder folder;
  write_file(folder / "lines.txt", "a \rb\r\n\r\nc\n\nd\n");
  EXPECT_THAT(read_lines(folder / "lines.txt"), ElementsAre("a", "b", "", "c", "", "d"));
}

TEST(Table, CountsLinesAndFillsShortRows) {
  const Table table = read("title\r\npath,note\r\n\r\na,\"two\r\nlines\"\r\nb\r\nc,12\" wide\r\n");
  EXPECT_THAT(table.rows, ElementsAre(Cells{"a", "two\r\nlines"}, Cells{"b", ""}, Cells{"c", "12\" wide"}));
  EXPECT_THAT(table.lines, ElementsAre(4, 6, 7));
}

TEST(Table, OneColumnMayHoldBareCommas) {
  EXPECT_THAT(read("Phrase\nred, round\n", {"phrase"}).rows, ElementsAre(Cells{"red, round"}));
}

TEST(Table, SeparatorsInsideQuotesDoNotCount) {
  EXPECT_THAT(read("a,\"b;c;d\"\n1,2\n", {}).columns, ElementsAre("a", "b;c;d"));
  EXPECT_THAT(read("a;\"b,c,d\"\n1;2\n", {}).columns, ElementsAre("a", "b,c,d"));
}

TEST(Table, FindsColumns) {
  const Table table{{"File Name", "label"}};
  EXPECT_EQ(table.find("label"), 1);
  EXPECT_EQ(table.find("Label"), std::nullopt);
  EXPECT_THAT(table.find_like({"LABEL", "file_name"}), ElementsAre(0, 1));
}

TEST(Table, RefusesWhatItCouldMisread) {
  EXPECT_THAT([] { read("path,label\na,b\nc,d,e\n"); },
              fails_with("table.csv, line 3: 3 cells under a header of 2"));
  EXPECT_THAT([] { read("path,label\na,\"b\nc,d\n"); },
              fails_with("line 2: a cell opens with a quotation mark"));
  EXPECT_THAT([] { read("path,label\na,\"b\nc,\"d\"\n"); },
              fails_with("line 2: a cell opens with a quotation mark"));
  EXPECT_THAT([] { read("\n\n"); }, fails_with("is empty"));
  EXPECT_THAT([] { read(std::string_view("PK\3\4\0\0\0\xFF", 8)); }, fails_with("save it as CSV in UTF-8"));
}

TEST(Table, GuardsFormulasButNotNumbers) {
  const Table table{{"=a"}, {{"=1+1"}, {"@x"}, {"-1+2"}, {"-inf"}, {"\t=1"}, {"-1.5e-3"}, {"+4"}, {"'tis"}}};
  EXPECT_EQ(to_csv(table), "'=a\n'=1+1\n'@x\n'-1+2\n'-inf\n\"'\t=1\"\n-1.5e-3\n+4\n'tis\n");
}

std::string awkward_cell(Random& random) {
  const Cells pieces{"=",  "-",  "+",  "@", "'", "\"", ",", ";",   "|",
                     "\t", "\n", "\r", " ", "1", ".",  "é", "path"};
  std::string cell;
  for (int count = random.below(5); count > 0; --count) cell += pieces[random.below(pieces.size())];
  return cell;
}

TEST(Table, AnyCellsReadBackTheSame) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Table table{{"id", "a" + awkward_cell(random), awkward_cell(random) + "b"}};
    for (int row = 0; row < 6; ++row)
      table.rows.push_back({awkward_cell(random), "x" + awkward_cell(random), awkward_cell(random)});
    const Table back = read(to_csv(table), {"id"});
    ASSERT_EQ(back.columns, table.columns);
    ASSERT_EQ(back.rows, table.rows);
  }
}

}  // namespace
}  // namespace fieldmark
