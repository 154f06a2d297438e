#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/marks/examples.hpp"
#include "fieldmark/marks/senses.hpp"
#include "fieldmark/study/inputs/views.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

class ModelSession;

/// What the parts of a job work on. Row n of everything here is item n of the dataset.
struct Inputs {
  Dataset dataset;
  Classes classes;
  std::vector<int> given_individuals;  ///< By `--individual`: empty without it, and -1 for an empty cell.
  std::vector<int> individuals;        ///< The same, with near-copies joined.
  std::uint64_t seed = 0;

  /// Set together, where the job has vectors that can be compared with phrases.
  std::optional<View> embedding;
  std::unique_ptr<Embedder> embedder;

  /// The view in which subclasses are sought, where that is not the embedding.
  std::optional<View> other_view;

  /// What copies are known by, where there is no embedding and `other_view` lacks some rows.
  std::optional<View> copies_view;

  /// Set where the job has a model, given or trained.
  std::shared_ptr<ModelSession> model;

  /// Fills in the classes and individuals, from the dataset and its views. `column` is `--individual`.
  void identify_individuals(const std::string& column, const Progress& progress = {});

  [[nodiscard]] const SharedMatrix& embedded() const;
  [[nodiscard]] const View& subclass_view() const;

  /// The vectors in which copies of an image lie together.
  [[nodiscard]] const SharedMatrix& copy_vectors() const;

  /// The encoder, for a search whose row n is `rows`[n].
  [[nodiscard]] Senses senses(Rows rows) const;

  /// `rows` in the order of their hashes: arbitrary, and the same however the files are named or listed.
  [[nodiscard]] Rows in_hash_order(Rows rows) const;

  /// The hashes of the first `limit` of `rows`, by which result.json names images.
  [[nodiscard]] Json hashes(std::span<const int> rows, std::size_t limit) const;
};

}  // namespace fieldmark
