#include "fieldmark/study/inputs/views.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/study/inputs/sample.hpp"

namespace fieldmark {
namespace {

/// In place, since a view may be most of the memory in use. `rows` ascend.
Matrix keep_rows(Matrix matrix, const Rows& rows) {
  for (int index = 0; index < std::ssize(rows); ++index) {
    if (index != rows[index]) matrix.row(index) = matrix.row(rows[index]);
  }
  matrix.conservativeResize(std::ssize(rows), Eigen::NoChange);
  return matrix;
}

}  // namespace

Rows source_rows_of(const Dataset& dataset) {
  Rows rows(dataset.items.size());
  std::ranges::transform(dataset.items, rows.begin(), &Item::source_row);
  return rows;
}

void View::align_with(const Dataset& dataset) {
  Rows places = source_rows_of(dataset);
  for (int& place : places)
    place = static_cast<int>(std::ranges::lower_bound(source_rows, place) - source_rows.begin());
  if (std::ssize(places) < vectors.rows()) vectors = keep_rows(std::move(vectors).release(), places);
  source_rows = source_rows_of(dataset);
}

void View::normalize() {
  if (((vectors.values().rowwise().squaredNorm().array() - 1).abs() < 1e-5F).all()) return;
  Matrix unit = std::move(vectors).release();
  normalize_rows(unit);
  vectors = std::move(unit);
}

View embedding_view(Dataset& dataset, Embedder& embedder) {
  Matrix vectors = embedder.embed_images(dataset);
  return {"embedding", std::move(vectors), source_rows_of(dataset)};
}

View pixel_view(Dataset& dataset, const Progress& progress) {
  if (common_stack(dataset.items) != nullptr) {
    View view{"pixels", stack_pixels(dataset.items), source_rows_of(dataset)};
    hash_with_vectors(dataset.items, view.vectors);
    return view;
  }
  constexpr int side = 24;
  Matrix pixels(dataset.items.size(), side * side * 3);
  std::vector<std::string> reasons(dataset.items.size());
  Tally tally(progress, "Reading pixels", dataset.items.size());
  parallel_for(dataset.items.size(), [&](int row) {
    reasons[row] = failure_of([&] {
      const SharedBytes bytes = open_picture(dataset.items[row]);
      std::ranges::copy(decode_square(bytes.view(), side).pixels, pixels.row(row).begin());
      dataset.items[row].hash = sha256(bytes.view());
    });
    tally.add(1);
  });
  pixels /= 255;
  View view{"pixels", std::move(pixels), source_rows_of(dataset)};
  skip_items(dataset, reasons);
  view.align_with(dataset);
  return view;
}

View feature_view(Dataset& dataset, const DataOptions& options, const Progress& progress) {
  const Path file = options.features;
  const std::int64_t rows = options.held_features ? options.held_features->rows() : count_npy_rows(file);
  if (rows != dataset.source_rows) {
    const Path rows_file = rows_file_of(file);
    throw Error("{} has {} rows, but {} has {}; --features needs a row for each row of the data{}",
                file.string(), rows, dataset.source.string(), dataset.source_rows,
                exists(rows_file) ? fmt::format(". Give {} as DATA", rows_file.string()) : "");
  }
  View view{"features", options.held_features ? *options.held_features : read_npy(file),
            all_rows(dataset.source_rows)};
  if (options.held_features && std::ssize(dataset.items) < dataset.source_rows) {
    // Not in place, for which the caller's array would first have to be copied whole.
    view.source_rows = source_rows_of(dataset);
    view.vectors = take_rows(view.vectors, view.source_rows);
  }
  view.align_with(dataset);
  hash_with_vectors(dataset.items, view.vectors, progress);
  return view;
}

View column_view(const Dataset& dataset) {
  Matrix columns = feature_values(*dataset.features, dataset.items);
  standardise(columns);
  return {"columns", std::move(columns), source_rows_of(dataset)};
}

void standardise(Matrix& columns) {
  for (auto column : columns.colwise()) {
    Eigen::ArrayXd values = column.cast<double>();
    values -= values.mean();
    const double deviation = std::sqrt(values.square().mean());
    column = (values / (deviation > 0 ? deviation : 1)).cast<float>();
  }
}

bool is_from_encoder(const View& features, const Dataset& dataset, Embedder& embedder) {
  // Vectors of another model, even of the same width, have cosines near 0 with ours.
  Dataset few;
  for (int row = 0; row < std::ssize(dataset.items) && few.items.size() < 4; ++row) {
    if (has_picture(dataset.items[row])) few.items.emplace_back(dataset.items[row]).source_row = row;
  }
  const View own = embedding_view(few, embedder);
  if (own.vectors.rows() > 0) {
    Matrix given = take_rows(features.vectors, own.source_rows);
    normalize_rows(given);
    return given.cols() == own.vectors.cols() && row_products(given, own.vectors).diagonal().mean() > 0.9F;
  }
  // With no image to compare: an encoder puts all images into one narrow cone, a blank one too.
  constexpr int default_width = 768;  // Known here, so that other vectors cause no download.
  if (embedder.identity().name == default_encoder && features.vectors.cols() != default_width) return false;
  const RowVector blank = embedder.embed_blank();
  return blank.size() == features.vectors.cols() &&
         blank.dot(features.vectors.values().colwise().mean().normalized()) > 0.3F;
}

}  // namespace fieldmark
