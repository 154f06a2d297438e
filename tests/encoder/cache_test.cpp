#include "fieldmark/encoder/cache.hpp"

#include <fstream>
#include <future>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/random.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

class Caching : public testing::Test {
 protected:
  Caching() {
    // Some values spill over their page, as vectors do.
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const std::string key = sha256(std::to_string(index));
      entries[index] = {key, "value " + key + std::string(index % 10 == 0 ? 5000 : 0, 'x')};
    }
    Cache(folder.path()).store(entries);
    sound = read_file(file);
  }

  /// In place, as damage comes.
  void overwrite(const std::string& bytes) const { std::ofstream(file, std::ios::binary) << bytes; }

  /// Everywhere, since some builds of SQLite leave old copies in the free space of a page.
  void replace(const std::string& before, const std::string& after) {
    ASSERT_NE(sound.find(before), std::string::npos);
    for (auto place = sound.find(before); place != std::string::npos; place = sound.find(before))
      sound.replace(place, before.size(), after);
    overwrite(sound);
  }

  /// Does as a job does, and gives how many entries it had to store again.
  [[nodiscard]] std::size_t use(const Progress& progress = {}) const {
    Cache cache(folder.path(), progress);
    Cache::Entries missing;
    for (const auto& [key, value] : entries) {
      const auto found = cache.find(key);
      EXPECT_EQ(found.value_or(value), value);
      if (!found) missing.emplace_back(key, value);
    }
    cache.store(missing);
    return missing.size();
  }

  ScratchFolder folder;
  Path file = folder / "cache.sqlite";
  Cache::Entries entries{100};
  std::string sound;
};

TEST_F(Caching, ADamagedValueCostsOnlyItself) {
  replace("value " + entries[5].first, "Value " + entries[5].first);
  EXPECT_EQ(use(), 1);
  EXPECT_EQ(use(), 0);
}

TEST_F(Caching, AnIndexThatLeadsToAnotherRowGivesNoValue) {
  // In the index a key is followed by its row's number, which counts from 1.
  replace(entries[5].first + '\6', entries[5].first + '\7');
  EXPECT_EQ(Cache(folder.path()).find(entries[5].first), std::nullopt);
}

TEST_F(Caching, AFileOfSomethingElseIsStartedAgainOnceAmongThreads) {
  overwrite(std::string(5000, 'x'));
  std::vector<std::future<int>> jobs(4);
  for (auto& job : jobs) {
    job = std::async(std::launch::async, [&] {
      int notes = 0;
      static_cast<void>(use({.note = [&](const std::string& /*note*/) { ++notes; }}));
      return notes;
    });
  }
  int notes = 0;
  for (auto& job : jobs) notes += job.get();
  EXPECT_EQ(notes, 1);
  EXPECT_EQ(read_file(folder / "cache.sqlite.damaged"), std::string(5000, 'x'));
  EXPECT_EQ(use(), 0);
}

// The starts of pages hold SQLite's own structure, and the first page its header and schema.
TEST_F(Caching, NoDamageGivesAWrongValueOrAnError) {
  constexpr std::size_t page = 4096;
  const int rounds = environment("FIELDMARK_ALL_FAULTS").empty() ? 60 : 1000;
  RecordProperty("faults", rounds);
  for (int round = 0; round < rounds; ++round) {
    SCOPED_TRACE(round);
    Random random(round);
    std::string bytes = sound;
    for (int count = 1 + random.below(4); count > 0; --count) {
      const std::array<std::size_t, 4> places{0U + random.below(100), page - 1 - random.below(250),
                                              (page * random.below(sound.size() / page)) + random.below(24),
                                              0U + random.below(sound.size())};
      bytes[places.at(round % places.size())] = static_cast<char>(random.below(256));
    }
    if (round % 10 == 9) bytes.resize(random.below(bytes.size()));
    overwrite(bytes);
    EXPECT_NO_THROW(static_cast<void>(use()));
  }
}

}  // namespace
}  // namespace fieldmark
