// fuzz_readers SECONDS [SEED [READER]]
//
// Changes each reader's inputs at random for SECONDS, and builds on those that reach new code. After a
// failure the input is in fuzz-work/READER; copied into tests/fuzz/findings/READER/, it is tried each time.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <iostream>

#include "fieldmark/base/random.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "readers.hpp"

// NOLINTBEGIN: the compiler's hooks have fixed names, take no context, and must call nothing instrumented.
namespace {
constexpr std::uintptr_t place_count = 1 << 22;
bool reached[place_count];
std::size_t reached_count = 0;
}  // namespace

extern "C" __attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc() {
  // From this function, so that the address at which the program is loaded does not matter.
  bool& place = reached[(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) -
                         reinterpret_cast<std::uintptr_t>(&__sanitizer_cov_trace_pc)) /
                        4 % place_count];
  reached_count += place ? 0 : 1;
  place = true;
}

extern "C" const char* __asan_default_options() {
  return "detect_leaks=0:detect_container_overflow=0:handle_abort=1:malloc_context_size=0:"
         "max_allocation_size_mb=1024:hard_rss_limit_mb=2048";
}
// NOLINTEND

namespace fieldmark {
namespace {

constexpr unsigned seconds_for_an_input = 20;
constexpr std::size_t most_bytes = 300'000;

using Inputs = std::vector<std::string>;

class Mutator {
 public:
  explicit Mutator(std::uint64_t seed) : random_(seed) {}

  std::string changed(const Inputs& inputs) {
    std::string bytes = any_of(inputs);
    for (int count = 1 << random_.below(1 + random_.below(4)); count > 0; --count)
      change(bytes, any_of(inputs));
    bytes.resize(std::min(bytes.size(), most_bytes));
    return bytes;
  }

 private:
  const std::string& any_of(const Inputs& inputs) { return inputs[random_.below(inputs.size())]; }

  std::string piece_of(const std::string& bytes) {
    const int start = random_.below(bytes.size() + 1);
    return bytes.substr(start, 1 + random_.below(1U << random_.below(8)));
  }

  static bool is_in_text(const std::string& bytes, std::size_t place) {
    bool inside = false;
    for (auto quote = bytes.find('"'); quote < place; quote = bytes.find('"', quote + 1)) inside = !inside;
    return inside;
  }

  /// Puts an awkward value in the place of the next text or number, which leaves JSON well formed.
  void replace_value(std::string& bytes, std::size_t place) {
    constexpr const char* digits = "0123456789.-";
    if (is_in_text(bytes, place)) place = bytes.rfind('"', place - 1);
    const std::size_t start = bytes.find_first_of("\"0123456789", place);
    if (start == std::string::npos) return;
    const std::size_t end =
        bytes[start] == '"' ? bytes.find('"', start + 1) + 1 : bytes.find_first_not_of(digits, start);
    const bool is_deep = random_.below(200) == 0;
    bytes.replace(start, end - start,
                  is_deep ? std::string(50'000, '[') + std::string(50'000, ']') : any_of(values_));
  }

  void change(std::string& bytes, const std::string& other) {
    const std::size_t place = random_.below(bytes.size() + 1);
    const int kind = random_.below(16);
    if (kind < 4) {
      replace_value(bytes, place);
    } else if (kind < 6 && place < bytes.size()) {
      bytes[place] = static_cast<char>(bytes[place] ^ (1 << random_.below(8)));
    } else if (kind < 8) {
      bytes.replace(place, 1, 1, static_cast<char>(random_.below(256)));
    } else if (kind < 10) {
      const std::string& word = any_of(words_);
      bytes.replace(place, word.size(), word);
    } else if (kind < 11) {
      const std::string piece = piece_of(other);
      bytes.replace(place, piece.size(), piece);
    } else if (kind < 13) {
      bytes.insert(place, piece_of(other));
    } else if (kind < 15) {
      bytes.erase(place, 1 + random_.below(1U << random_.below(8)));
    } else {
      bytes.resize(place);
    }
  }

  Random random_;
  Inputs values_{"0",          "1",    "-1",    "3",  "0.5", "1048576", "2147483648", "18446744073709551615",
                 "1e300",      "null", "false", "[]", "{}",  "[1, 1]",  R"("")",      R"("@")",
                 R"("\u0000")"};
  Inputs words_{{"\0", 1},          {"\0\0\0\0", 4},    "\1", "\x7F", "\x80", "\xFF\xFF", "\xFF\xFF\xFF\xFF",
                "\xFF\xFF\xFF\x7F", "\x7F\xFF\xFF\xFF", "\n", "\"",   "\\",   ",",        "\xEF\xBB\xBF"};
};

/// False if the reader refused it. Any other exception ends the program.
bool is_read(const FuzzedReader& reader, const std::string& bytes) {
  const Path file = Path("fuzz-work") / reader.name;
  remove(file);  // Some disks wait for a file that is cut and written again.
  std::ofstream(file, std::ios::binary) << bytes;
  alarm(seconds_for_an_input);
  try {
    reader.read(bytes, file);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void replay_findings(const FuzzedReader& reader) {
  const Path folder = Path(FIELDMARK_SOURCE_DIR) / "tests/fuzz/findings" / reader.name;
  if (!exists(folder)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) is_read(reader, read_file(entry));
}

void fuzz(const FuzzedReader& reader, double seconds, std::uint64_t seed) {
  std::cout << fmt::format("{:<20}", reader.name) << std::flush;
  Inputs inputs = reader.seeds;
  if (!std::ranges::all_of(inputs, [&](const auto& bytes) { return is_read(reader, bytes); }))
    throw Error("a seed is refused, so its changes would not get far");
  Mutator mutator(seed);
  int tried = 0;
  int read = 0;
  for (const Stopwatch stopwatch; stopwatch.seconds() < seconds; ++tried) {
    std::string bytes = mutator.changed(inputs);
    const std::size_t before = reached_count;
    const bool was_read = is_read(reader, bytes);
    read += was_read ? 1 : 0;
    // Inputs that are still valid lead further than those that fail in a new way.
    if (reached_count > before) inputs.insert(inputs.end(), was_read ? 4 : 1, bytes);
  }
  replay_findings(reader);
  std::cout << fmt::format("{:>9} inputs, {:>9} read, {:>9} refused\n", tried, read, tried - read);
}

}  // namespace
}  // namespace fieldmark

// NOLINTNEXTLINE(bugprone-exception-escape): the sanitizer then shows where it was thrown.
int main(int count, char** arguments) {
  using namespace fieldmark;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  std::filesystem::create_directory("fuzz-work");
  for (const FuzzedReader& reader : fuzzed_readers()) {
    if (words.size() < 3 || words[2] == reader.name)
      fuzz(reader, std::stod(words.at(0)), words.size() > 1 ? std::stoull(words[1]) : 0);
  }
}
