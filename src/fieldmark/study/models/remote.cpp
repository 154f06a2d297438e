#include "fieldmark/study/models/remote.hpp"

#include <algorithm>
#include <utility>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/parcel.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/model/onnx_classifier.hpp"

namespace fieldmark {
namespace {

constexpr double seconds_per_task = 1;
constexpr std::int64_t values_per_task = 1 << 22;
constexpr std::size_t most_growth = 8;

std::size_t rounded_up(std::size_t count, std::size_t step) { return (count + step - 1) / step * step; }

// Field by field, since the padding of a struct would make equal set-ups differ.
std::string packed_setup(const Predictor& model, const ExplainerRecipe& recipe, std::size_t group) {
  const BlackBoxOptions box = recipe.black_box.value_or(BlackBoxOptions());
  const PictureShape picture = recipe.picture.value_or(PictureShape());
  ParcelWriter parcel;
  parcel.value(group).value(dynamic_cast<const OnnxClassifier*>(&model) != nullptr).text(model.packed());
  parcel.value(box.method).value(box.segments).value(box.samples).value(recipe.black_box.has_value());
  parcel.value(picture.channels).value(picture.height).value(picture.width).value(picture.channels_last);
  parcel.value(recipe.picture.has_value());
  return parcel.value(recipe.backward.method).text(recipe.backward.layer).matrix(recipe.references).finish();
}

std::shared_ptr<const Predictor> read_model(ParcelReader& parcel, const FunctionReviver& revive) {
  if (parcel.value<bool>()) return std::make_shared<OnnxClassifier>(OnnxClassifier::unpacked(parcel.text()));
  return std::make_shared<FunctionClassifier>(parcel.text(), revive);
}

ExplainerRecipe read_recipe(ParcelReader& parcel) {
  ExplainerRecipe recipe;
  const BlackBoxOptions box{parcel.value<BlackBoxMethod>(), parcel.value<int>(), parcel.value<int>()};
  if (parcel.value<bool>()) recipe.black_box = box;
  const PictureShape picture{parcel.value<int>(), parcel.value<int>(), parcel.value<int>(),
                             parcel.value<bool>()};
  if (parcel.value<bool>()) recipe.picture = picture;
  recipe.backward = {parcel.value<BackwardMethod>(), std::string(parcel.text())};
  recipe.references = parcel.matrix();
  return recipe;
}

std::string packed_task(const ExplainerTask& task) {
  ParcelWriter parcel;
  parcel.matrix(task.inputs);
  for (std::size_t row = 0; row < task.targets.size(); ++row)
    parcel.value(task.targets[row]).value(task.seeds[row]);
  return parcel.finish();
}

ExplainerTask unpacked_task(std::string_view bytes) {
  ParcelReader parcel(bytes);
  ExplainerTask task{parcel.matrix()};
  task.targets.resize(task.inputs.rows());
  task.seeds.resize(task.inputs.rows());
  for (std::size_t row = 0; row < task.targets.size(); ++row) {
    task.targets[row] = parcel.value<int>();
    task.seeds[row] = parcel.value<std::uint64_t>();
  }
  return task;
}

/// A worker's answer to a task.
struct ExplainedTask {
  Attributions found;
  double seconds = 0;
  std::size_t least_task = 1;  ///< Fewer inputs cost its thread nearly as much.

  /// Leaves out the logits, which nobody reads.
  [[nodiscard]] std::string packed() const {
    ParcelWriter parcel;
    parcel.matrix(found.relevance).matrix(found.heat).value(found.heat_height).value(found.heat_width);
    return parcel.value(found.worst_error).value(found.is_bypassed).value(seconds).value(least_task).finish();
  }

  static ExplainedTask unpacked(std::string_view bytes) {
    ParcelReader parcel(bytes);
    return {Attributions{.relevance = parcel.matrix(),
                         .heat = parcel.matrix(),
                         .heat_height = parcel.value<int>(),
                         .heat_width = parcel.value<int>(),
                         .worst_error = parcel.value<double>(),
                         .is_bypassed = parcel.value<bool>()},
            parcel.value<double>(), parcel.value<std::size_t>()};
  }
};

/// Puts `part` into `whole`, which is for `count` inputs, from row `first` on.
void place(Attributions& whole, Eigen::Index count, Eigen::Index first, const Attributions& part) {
  if (first == 0) {
    whole = {Matrix(count, part.relevance.cols()), Matrix(count, part.heat.cols()), part.heat_height,
             part.heat_width};
  }
  whole.relevance.middleRows(first, part.relevance.rows()) = part.relevance;
  whole.heat.middleRows(first, part.heat.rows()) = part.heat;
  whole.worst_error = std::max(whole.worst_error, part.worst_error);
  whole.is_bypassed = part.is_bypassed;
}

class ExplainingPerformer : public Performer {
 public:
  ExplainingPerformer(std::shared_ptr<const Predictor> model, const ExplainerRecipe& recipe,
                      std::size_t group)
      : explainer_(std::move(model), recipe),
        share_(rounded_up(explainer_.least_block(), group * thread_count()) / thread_count()) {}

  std::string perform(std::string_view bytes) override {
    const Stopwatch stopwatch;
    const ExplainerTask task = unpacked_task(bytes);
    const std::size_t count = task.targets.size();
    ExplainedTask answer{.least_task = share_};
    for (std::size_t first = 0; first < count; first += share_) {
      place(answer.found, task.inputs.rows(), static_cast<Eigen::Index>(first),
            explainer_.explain_part(task, first, std::min(share_, count - first)));
    }
    answer.seconds = stopwatch.seconds();
    return answer.packed();
  }

 private:
  LocalExplainer explainer_;
  /// The inputs that one thread explains at once, so that all together keep to the budget of memory.
  std::size_t share_;
};

}  // namespace

RemoteExplainer::RemoteExplainer(const Predictor& model, const ExplainerRecipe& recipe,
                                 std::shared_ptr<Workers> workers, Progress progress)
    : group_(recipe.group_size(model)),
      setup_(packed_setup(model, recipe, group_)),
      workers_(std::move(workers)),
      progress_(std::move(progress)),
      longest_(std::max<std::int64_t>(values_per_task / model.input().size(), 1)),
      wanted_(model.input().is_heavy() || recipe.black_box ? 1 : 64) {}

/// Tasks shrink toward the end, so that the workers finish together.
std::size_t RemoteExplainer::task_size(std::size_t left, int threads) const {
  const std::size_t fair = rounded_up(left, threads) / threads;
  return std::min(left, rounded_up(std::min({wanted_, longest_, (fair + 1) / 2}), group_));
}

void RemoteExplainer::explain(std::span<const int> rows, const TaskFlow& flow, Tally& tally) {
  const auto next = [&](int threads) -> std::optional<std::string> {
    if (rows.empty()) return std::nullopt;
    const std::size_t size = task_size(rows.size(), threads);
    return packed_task(flow.make(std::exchange(rows, rows.subspan(size)).first(size)));
  };
  const auto receive = [&](std::size_t /*number*/, std::string_view bytes) {
    ExplainedTask answer = ExplainedTask::unpacked(bytes);
    const std::size_t count = answer.found.relevance.rows();
    const double growth = std::min<double>(seconds_per_task / answer.seconds, most_growth);
    const auto paced = static_cast<std::size_t>(growth * static_cast<double>(count));
    wanted_ = rounded_up(std::max<std::size_t>(paced, 1), answer.least_task);
    tally.add(count);
    flow.take(std::move(answer.found));
  };
  share_out({.kind = explaining_kind, .setup = setup_, .next = next, .receive = receive, .in_order = true},
            *workers_, progress_);
}

std::unique_ptr<Performer> explaining_performer(std::string_view setup, const FunctionReviver& revive) {
  ParcelReader parcel(setup);
  const auto group = parcel.value<std::size_t>();
  std::shared_ptr<const Predictor> model = read_model(parcel, revive);
  return std::make_unique<ExplainingPerformer>(std::move(model), read_recipe(parcel), group);
}

}  // namespace fieldmark
