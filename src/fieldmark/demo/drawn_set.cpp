#include "fieldmark/demo/drawn_set.hpp"

#include <mutex>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/demo/picture.hpp"
#include "fieldmark/demo/truth.hpp"

namespace fieldmark {
namespace {

constexpr int jpeg_quality = 92;

/// Stream 0 is the plan's. The number of images in a class has no part in it, so a larger set reuses the
/// cached vectors of a smaller one.
std::uint64_t stream_of(std::uint64_t label, std::uint64_t image) { return ((label + 1) << 32) + image; }

}  // namespace

void draw_set(const DrawnSetOptions& options, const Path& folder, const Progress& progress) {
  const std::vector<DrawnClass> classes = plan_set(options);
  Step step{"Drawing creatures", 0, std::int64_t{options.classes} * options.per_class, Step::Unit::images};
  std::mutex reporting;
  parallel_for(step.total, [&](int index) {
    const int label = index / options.per_class;
    const int image = index % options.per_class;
    const DrawnClass& drawn = classes[label];
    Random random(options.seed, stream_of(label, image));
    const Image picture = draw_picture(drawn.kinds[drawn.kind_of(image)], drawn.backdrop, random);
    write_file(folder / drawn.path_of(image), encode_jpeg(picture, jpeg_quality));
    const std::scoped_lock lock(reporting);
    ++step.done;
    progress.step(step);
  });
  write_file(folder / "truth.json", to_text(truth_of(options, classes), 1));
}

}  // namespace fieldmark
