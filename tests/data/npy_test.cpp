#include "fieldmark/data/npy.hpp"

#include <cmath>

#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

template <typename Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

std::string npy(std::string_view type, std::string_view shape, const std::string& values,
                bool column_major = false) {
  const std::string dict = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type,
                                       column_major ? "True" : "False", shape);
  return fmt::format("\x93NUMPY\x01{}\x76{}{:<117}\n{}", '\0', '\0', dict, values);
}

/// The values, row by row.
std::vector<float> read(const std::string& bytes) {
  const ScratchFolder folder;
  write_file(folder / "vectors.npy", bytes);
  const Matrix matrix = read_npy(folder / "vectors.npy");
  return {matrix.data(), matrix.data() + matrix.size()};
}

TEST(Npy, ReadsEachTypeAndOrder) {
  EXPECT_THAT(read(npy("<f2", "(1, 2)", "\x00\x3C\x00\xC1"s)), ElementsAre(1, -2.5));
  EXPECT_THAT(read(npy(">f4", "(1, 1)", "\xC0\x20\x00\x00"s)), ElementsAre(-2.5));
  EXPECT_THAT(read(npy("<i8", "(2L, 1L)", bytes_of<std::int64_t>({-3, 4}))), ElementsAre(-3, 4));
  EXPECT_THAT(read(npy("|u1", "(1, 2)", "\xFF\x01")), ElementsAre(255, 1));
  EXPECT_THAT(read(npy("<f8", "(2, 3)", bytes_of<double>({1, 4, 2, 5, 3, 6}), true)),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Npy, WritesWhatNumpyDoes) {
  const ScratchFolder folder;
  const std::vector<float> values{1, 2, 3, 4, 5, 6.5};
  write_npy(folder / "out.npy", Eigen::Map<const Matrix>(values.data(), 2, 3));
  EXPECT_EQ(read_file(folder / "out.npy"), npy("<f4", "(2, 3)", bytes_of(values)));
}

TEST(Npy, ReadsAnyNumberOfAxesInEitherOrder) {
  const ScratchFolder folder;
  // The value at (i, j, k) is 100 i + 10 j + k.
  write_file(folder / "a.npy",
             npy("|u1", "(2, 2, 3)",
                 bytes_of<std::uint8_t>({0, 100, 10, 110, 1, 101, 11, 111, 2, 102, 12, 112}), true));
  const NpyArray array = read_npy_array(folder / "a.npy");
  EXPECT_THAT(array.shape, ElementsAre(2, 2, 3));
  EXPECT_THAT(std::vector(array.values.data(), array.values.data() + 12),
              ElementsAre(0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112));
  EXPECT_TRUE(array.is_bytes);
  write_file(folder / "a.npy", npy("<f4", "()", bytes_of<float>({1})));
  EXPECT_THAT([&] { read_npy_array(folder / "a.npy"); }, fails_with("one number"));
}

TEST(Npy, AStreamedFileAppearsWholeOrNotAtAll) {
  const ScratchFolder folder;
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  const Eigen::Map<const Matrix> rows(values.data(), 3, 2);
  NpyWriter(folder / "dropped.npy", {2}).append(rows);
  EXPECT_TRUE(is_empty(folder.path()));
  NpyWriter writer(folder / "out.npy", {1, 2});
  writer.append(rows.topRows(1));
  writer.append(rows.bottomRows(2));
  EXPECT_THAT([&] { writer.append(rows.leftCols(1)); }, fails_with("1 values in place of 2"));
  EXPECT_FALSE(exists(folder / "out.npy"));
  writer.finish();
  EXPECT_EQ(read_file(folder / "out.npy"), npy("<f4", "(3, 1, 2)", bytes_of(values)));
}

TEST(Npy, SaysWhatIsWrong) {
  const std::string four = bytes_of<float>({1, 2, 3, 4});
  const std::vector<std::pair<std::string, std::string>> cases{
      {npy("<f4", "(2, 2)", bytes_of<float>({1, 2, std::nanf(""), 4})),
       "vectors.npy: row 1 (counting from 0) holds NaN"},
      {npy("<f8", "(1, 1)", bytes_of<double>({1e300})), "too large for float32"},
      {npy("<f4", "(4,)", four), "a 1-D array"},
      {npy("<f4", "(0, 4)", ""), "is empty"},
      {npy("<f4", "(4294967296, 4294967296)", four), "cut short"},
      {npy("<f4", "(1, 2)", four), "more than its 1 x 2 values"},
      {npy("<f4", "(-2, 2)", four), "the shape in its header is damaged"},
      {npy("|O", "(2, 2)", four), "not plain floats or integers"},
      {"PK\3\4", "not a .npy file"}};
  for (const auto& bad : cases) EXPECT_THAT([&] { read(bad.first); }, fails_with(bad.second));
}

TEST(Npy, RefusesAFileCutAnywhere) {
  const std::string whole = npy("<f4", "(2, 2)", bytes_of<float>({1, 2, 3, 4}));
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(read(whole.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace fieldmark
