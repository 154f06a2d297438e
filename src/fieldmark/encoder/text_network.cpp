#include "fieldmark/encoder/text_network.hpp"

#include <openvino/op/parameter.hpp>

#include <map>

#include "fieldmark/encoder/image_network.hpp"
#include "fieldmark/runtime/network.hpp"

namespace fieldmark {
namespace {

std::shared_ptr<ov::Model> text_graph(const TextModel& model, Arithmetic arithmetic) {
  const auto words = std::make_shared<ov::op::v0::Parameter>(
      ov::element::f32, ov::PartialShape{-1, model.padded ? model.positions : -1, model.width});
  return std::make_shared<ov::Model>(ov::OutputVector{model.graph(words, arithmetic)},
                                     ov::ParameterVector{words});
}

class TextNetwork : public TextTower {
 public:
  TextNetwork(TextModel model, Arithmetic arithmetic, const std::string& device)
      : model_(std::move(model)), network_(text_graph(model_, arithmetic), arithmetic, device) {}

  /// Phrases with equally many tokens run together, so none is padded for the sake of another.
  Matrix encode(std::span<const std::string> phrases) override {
    std::map<std::size_t, Batch> by_length;
    for (int row = 0; row < std::ssize(phrases); ++row) {
      const std::vector<int> ids = model_.tokenizer->tokenize(phrases[row], model_.positions);
      Batch& batch = by_length[ids.size()];
      batch.rows.push_back(row);
      batch.ids.insert(batch.ids.end(), ids.begin(), ids.end());
    }
    Matrix vectors;
    for (const auto& [length, batch] : by_length) {
      Matrix words = model_.embeddings(batch.ids);
      const ov::Shape shape{batch.rows.size(), length, static_cast<std::size_t>(model_.width)};
      const Matrix encoded = network_.run(ov::Tensor(ov::element::f32, shape, words.data())).front();
      vectors.resize(std::ssize(phrases), encoded.cols());
      for (int index = 0; index < encoded.rows(); ++index)
        vectors.row(batch.rows[index]) = encoded.row(index);
    }
    return unit_outputs(std::move(vectors));
  }

  [[nodiscard]] bool cuts(const std::string& phrase) const override {
    return std::ssize(model_.tokenizer->pieces(phrase)) > model_.tokenizer->room(model_.positions);
  }

  [[nodiscard]] int batch_size() const override { return model_.padded ? 8 : 64; }

 private:
  struct Batch {
    Rows rows;
    std::vector<int> ids;
  };

  TextModel model_;
  Network network_;
};

}  // namespace

std::unique_ptr<TextTower> compile_text_tower(TextModel model, Arithmetic arithmetic,
                                              const std::string& device) {
  return std::make_unique<TextNetwork>(std::move(model), arithmetic, device);
}

}  // namespace fieldmark
