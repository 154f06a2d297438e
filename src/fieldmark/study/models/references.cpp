#include "fieldmark/study/models/references.hpp"

#include <algorithm>

#include "fieldmark/base/random.hpp"
#include "fieldmark/data/idx.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/walk.hpp"
#include "fieldmark/study/inputs/sample.hpp"

namespace fieldmark {
namespace {

/// A seeded sample, which does not depend on the items' order where they have hashes. Test items are drawn
/// only where there are no others.
Rows draw_rows(const std::vector<Item>& items, std::size_t count, std::uint64_t seed) {
  Rows rows = all_rows(items.size());
  const auto is_test = [&](int row) { return items[row].split == Split::test; };
  if (!std::ranges::all_of(rows, is_test)) std::erase_if(rows, is_test);
  std::ranges::stable_sort(rows, {}, [&](int row) -> const std::string& { return items[row].hash; });
  Random(seed).shuffle(rows);
  rows.resize(std::min(count, rows.size()));
  std::ranges::sort(rows);
  return rows;
}

Matrix own_references(const ModelFeed& feed, const ModelOptions& options, std::uint64_t seed) {
  const int usual = feed.form.is_heavy() ? 16 : 100;
  const Rows rows =
      draw_rows(feed.items, options.reference_count > 0 ? options.reference_count : usual, seed);
  if (feed.items.size() == 1)
    throw UsageError("one input has nothing to be compared with; give other data by --references");
  return feed.read(rows).values;
}

Matrix given_references(const JoinedModel& model, const ModelOptions& options, DataOptions data,
                        const Progress& progress) {
  const ModelData source = options.reference_data();
  const auto draw = [&](const std::vector<Item>& items) {
    if (options.reference_count > 0) return draw_rows(items, options.reference_count, data.seed);
    const std::size_t most = model.feed.form.is_heavy() ? 100 : 1000;
    if (items.size() <= most) return all_rows(items.size());
    progress.note(
        fmt::format("A sample of the {} references is used; --reference-count sets its size.", items.size()));
    return draw_rows(items, most, data.seed);
  };
  if (source.is_ready()) {
    const ModelFeed feed = ready_feed(source.ready_inputs(), source.path, model.classifier->input());
    return feed.read(draw(feed.items)).values;
  }
  if (!data.features.empty())
    throw UsageError("with --features, --references must be an array of vectors too");
  data.max_per_class = 0;
  Dataset dataset = read_any_data(source, data, progress);
  dataset.items = take(dataset.items, draw(dataset.items));
  dataset.skipped.clear();
  const ModelFeed feed = make_feed(dataset, model.classifier.get(), options, data, progress);
  if (feed.columns != model.feed.columns && !model.feed.columns.empty())
    throw Error("the feature columns of {} are not those of DATA, in their order", source.path.string());
  const FedBlock block = feed.try_read(all_rows(feed.items.size()));
  const Rows kept = skip_items(dataset, block.failures);
  report_skipped(dataset, progress);
  return take_rows(block.values, kept);
}

bool is_unlabelled(const Path& source) {
  if (!exists(source) || !idx_image_files(source).empty()) return false;
  if (is_directory(source)) {
    const auto is_loose = [](const std::string& file) { return !Path(file).has_parent_path(); };
    return std::ranges::all_of(walk_folder(source).files, is_loose);
  }
  return failure_of([&] { read_image_facts(MappedFile(source).bytes()); }).empty();
}

}  // namespace

Matrix choose_references(const JoinedModel& model, const ModelOptions& options, const DataOptions& data,
                         const Progress& progress) {
  return options.references.empty() ? own_references(model.feed, options, data.seed)
                                    : given_references(model, options, data, progress);
}

Dataset read_any_data(const DataSource& source, const DataOptions& options, const Progress& progress) {
  return !source.held && is_unlabelled(source.path) ? list_images({source.path})
                                                    : read_sample(source, options, progress, false);
}

}  // namespace fieldmark
