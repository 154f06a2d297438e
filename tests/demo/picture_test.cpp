#include "fieldmark/demo/picture.hpp"

#include <gmock/gmock.h>

#include "fieldmark/demo/canvas.hpp"
#include "fieldmark/demo/scenery.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;

std::vector<int> pixel_at(const Image& image, int column, int row) {
  const auto first = image.pixels.begin() + (3L * ((row * image.width) + column));
  return {first, first + 3};
}

Image picture_of(const Kind& kind) {
  Random random(1);
  return draw_picture(kind, Backdrop::meadow, random);
}

std::vector<int> painted(Colour colour) {
  Canvas canvas(1);
  canvas.fill(rectangle({0, 0}, {1, 1}), colour);
  return pixel_at(canvas.image(), 0, 0);
}

TEST(Canvas, PaintsColoursAsCssDefinesThem) {
  EXPECT_THAT(painted({0, 1, 0.5}), ElementsAre(255, 0, 0));
  EXPECT_THAT(painted({270, 0.5, 0.4}), ElementsAre(102, 51, 153));
  EXPECT_THAT(painted({-120, 1, 0.5}), ElementsAre(0, 0, 255));
}

TEST(Picture, ShowsEveryTrait) {
  std::set<std::vector<std::uint8_t>> pictures{picture_of({Trait::blue}).pixels};
  for (const Trait colour : colour_traits()) pictures.insert(picture_of({colour}).pixels);
  for (const Trait feature : feature_traits()) pictures.insert(picture_of({Trait::blue, feature}).pixels);
  EXPECT_EQ(pictures.size(), colour_traits().size() + feature_traits().size());
}

TEST(Scenery, LeavesNoGap) {
  for (int view = 0; view < 100; ++view) {
    const auto backdrop = static_cast<Backdrop>(view % (static_cast<int>(Backdrop::indoors) + 1));
    const auto painted_over = [&](Colour ground) {
      Canvas canvas(32);
      canvas.fill(rectangle({0, 0}, {1, 1}), ground);
      Random same(view);
      draw_scenery(canvas, backdrop, same);
      return canvas.image().pixels;
    };
    EXPECT_TRUE(painted_over(paints::white) == painted_over(paints::ink)) << view;
  }
}

}  // namespace
}  // namespace fieldmark
