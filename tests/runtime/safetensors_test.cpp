#include "fieldmark/runtime/safetensors.hpp"

#include "fieldmark/base/random.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using namespace std::string_literals;

/// 1, 2, -2 and 0.5 in each type, written out from the IEEE and bfloat16 layouts.
std::string sample_file() {
  const std::string header = R"({"__metadata__":{"format":"pt"},
    "single":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]},
    "half":{"dtype":"F16","shape":[2,2],"data_offsets":[16,24]},
    "brain":{"dtype":"BF16","shape":[2,2],"data_offsets":[24,32]},
    "whole":{"dtype":"I64","shape":[1],"data_offsets":[24,32]},
    "short":{"dtype":"F32","shape":[3],"data_offsets":[24,32]}})";
  std::string size(8, '\0');
  size[0] = static_cast<char>(header.size() % 256);
  size[1] = static_cast<char>(header.size() / 256);
  return size + header + "\0\0\x80\x3f\0\0\0\x40\0\0\0\xc0\0\0\0\x3f"s + "\0\x3c\0\x40\0\xc0\0\x38"s +
         "\x80\x3f\0\x40\0\xc0\0\x3f"s;
}

class SafetensorsFile : public testing::Test {
 protected:
  Safetensors open(const std::string& bytes) {
    write_file(folder / "model.safetensors", bytes);
    return Safetensors(folder / "model.safetensors");
  }

  ScratchFolder folder;
};

TEST_F(SafetensorsFile, ReadsEachFloatType) {
  const Safetensors file = open(sample_file());
  for (const char* name : {"single", "half", "brain"}) {
    EXPECT_TRUE(file.read(name, {2, 2}) == (Matrix{{1, 2}, {-2, 0.5F}})) << name;
    EXPECT_TRUE(file.read_rows(name, {2, 2}, Rows{1, 1}) == (Matrix{{-2, 0.5F}, {-2, 0.5F}})) << name;
  }
}

TEST_F(SafetensorsFile, NamesWhatIsWrong) {
  const Safetensors file = open(sample_file());
  EXPECT_THAT([&] { return file.read("absent", {1}); }, fails_with("no tensor named absent"));
  EXPECT_THAT([&] { return file.read("half", {4}); }, fails_with("shape [2, 2], but"));
  EXPECT_THAT([&] { return file.read("whole", {1}); }, fails_with("holds I64"));
  EXPECT_THAT([&] { return file.read("short", {3}); }, fails_with("does not fit its shape"));
  EXPECT_THAT([&] { return file.read_rows("half", {2, 2}, Rows{2}); }, fails_with("no row 2"));
}

TEST_F(SafetensorsFile, RefusesEveryTruncation) {
  const std::string whole = sample_file();
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    EXPECT_THAT([&] { open(whole.substr(0, size)); }, fails_with("cut short")) << size;
  }
}

TEST_F(SafetensorsFile, DamageGivesAnErrorOrTheRightShape) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = sample_file();
    bytes[random.below(bytes.size())] = "0123456789-,[\"{x"[random.below(16)];
    try {
      EXPECT_EQ(open(bytes).read("half", {2, 2}).size(), 4);
    } catch (const Error& failure) {
      EXPECT_THAT(failure.what(), testing::HasSubstr("model.safetensors"));
    }
  }
}

}  // namespace
}  // namespace fieldmark
