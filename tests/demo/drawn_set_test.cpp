#include "fieldmark/demo/drawn_set.hpp"

#include <map>

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/demo/picture.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

/// Each file's bytes, by its path within the set.
using Files = std::map<std::string, std::string>;

Files drawn_files(const DrawnSetOptions& options, const Progress& progress = {}) {
  const ScratchFolder folder;
  draw_set(options, folder.path(), progress);
  Files files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path()))
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(folder.path())] = read_file(entry.path());
  return files;
}

TEST(DrawnSet, HoldsTheDistinctImagesThatItsTruthLists) {
  const Files files = drawn_files({.classes = 3, .per_class = 4});
  const Json truth = Json::parse(files.at("truth.json"));
  std::set<std::string> distinct;
  for (const Json& image : truth.at("images")) {
    const std::string path = image.at("path");
    EXPECT_EQ(Path(path).parent_path(), image.at("label").get<std::string>());
    EXPECT_EQ(read_image_facts(files.at(path)).width, picture_side);
    distinct.insert(files.at(path));
  }
  EXPECT_EQ(distinct.size(), 12);
  EXPECT_EQ(files.size(), 13);
}

TEST(DrawnSet, DependsOnTheSeedAndNotOnTheThreads) {
  const Files files = drawn_files({.seed = 5, .per_class = 2});
  with_threads(1, [&] { EXPECT_TRUE(drawn_files({.seed = 5, .per_class = 2}) == files); });
  EXPECT_FALSE(drawn_files({.seed = 6, .per_class = 2}) == files);
}

TEST(DrawnSet, ChangesOnlyTheTiedClassWithItsBackdrop) {
  const Files tied = drawn_files({.per_class = 2});
  const Files untied = drawn_files({.per_class = 3, .tied_backdrop = false});
  for (const DrawnClass& drawn : plan_set({}))
    for (const std::string& path : {drawn.path_of(0), drawn.path_of(1)})
      EXPECT_EQ(tied.at(path) == untied.at(path), drawn.backdrop == Backdrop::meadow) << path;
}

TEST(DrawnSet, CountsItsImages) {
  std::vector<std::int64_t> left;
  drawn_files({.classes = 2, .per_class = 2},
              {.step = [&](const Step& step) { left.push_back(step.total - step.done); }});
  EXPECT_THAT(left, testing::ElementsAre(3, 2, 1, 0));
}

}  // namespace
}  // namespace fieldmark
