#include "fieldmark/model/onnx_classifier.hpp"

#include "fieldmark/data/npy.hpp"
#include "fieldmark/model/agreement.hpp"
#include "fieldmark/model/class_order.hpp"
#include "fieldmark/model/onnx.pb.h"
#include "support/matrices.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;
using Names = std::vector<std::string>;

// tests/fixtures/record_models.py exports these, and records what PyTorch and scikit-learn give.
Path fixture(const std::string& name) { return Path(FIELDMARK_SOURCE_DIR) / "tests/fixtures/models" / name; }
Matrix recorded(const std::string& name) { return read_npy(fixture(name + ".npy")); }

OnnxClassifier exported(const std::string& name, const InputHints& hints = {.width = 16, .height = 16}) {
  return OnnxClassifier::from_file(fixture(name + ".onnx"), hints);
}

float gap(const Matrix& left, const Matrix& right) {
  if (left.rows() != right.rows() || left.cols() != right.cols()) return 1e9F;
  return (left - right).cwiseAbs().maxCoeff();
}

/// Two logits are -z and z, and the probability is the sigmoid of z.
Matrix probabilities(const Matrix& logits) {
  const Matrix powers = (logits * (logits.cols() == 2 ? 0.5F : 1.0F)).array().exp();
  return powers.array().colwise() / powers.rowwise().sum().array();
}

onnx::Model parsed(const std::string& name) {
  onnx::Model model;
  model.ParseFromString(read_file(fixture(name + ".onnx")));
  return model;
}

TEST(OnnxClassifier, GivesPyTorchsLogitsAndLayersFromEveryKindOfExport) {
  for (const char* name : {"residual", "residual-legacy", "residual-batch-4", "residual-open"}) {
    SCOPED_TRACE(name);
    const OnnxClassifier model = exported(name);
    EXPECT_EQ(model.input().text(), "16 x 16 pixels in 3 channels, channels first");
    const ForwardPass pass = model.forward(recorded("images"), {model.layer("layer2")});
    EXPECT_LT(gap(pass.logits, recorded("residual-logits")), 1e-5);
    EXPECT_LT(gap(pass.activations[0], recorded("residual-layer2")), 1e-5);
    EXPECT_EQ(model.layer("layer2.1").tensor, model.layer("layer2").tensor);
    EXPECT_THAT(model.late_layer().name, testing::EndsWith("layer2"));
    EXPECT_THAT(model.last_hidden_layer().name, testing::EndsWith("pool"));
  }
}

TEST(OnnxClassifier, PoolsATransformersTokens) {
  for (const char* name : {"vit", "vit-legacy"}) {
    SCOPED_TRACE(name);
    const OnnxClassifier model = exported(name);
    const ForwardPass pass = model.forward(recorded("images"), {model.layer("blocks.1")});
    EXPECT_LT(gap(pass.logits, recorded("vit-logits")), 1e-4);
    EXPECT_LT(gap(pass.activations[0], recorded("vit-blocks.1")), 1e-4);
    EXPECT_EQ(model.late_layer().name, "blocks.2");
    EXPECT_EQ(model.late_layer().grid_width, 4);
    EXPECT_THAT(model.last_hidden_layer().shape, ElementsAre(12));
  }
}

TEST(OnnxClassifier, TakesChannelsLastAndOpenSizes) {
  const OnnxClassifier model = exported("residual-last");
  EXPECT_EQ(model.input().layout, InputLayout::channels_last);
  const Matrix first = recorded("images");
  Matrix last(first.rows(), first.cols());
  for (int index = 0; index < first.cols(); ++index)
    last.col((index % 256 * 3) + (index / 256)) = first.col(index);
  EXPECT_LT(gap(model.logits(last), recorded("residual-logits")), 1e-5);

  const OnnxClassifier wide = exported("residual-open", {.width = 40, .height = 24});
  EXPECT_THAT(wide.input().shape, ElementsAre(3, 24, 40));
  EXPECT_EQ(wide.late_layer().grid_width, 20);
  EXPECT_EQ(wide.late_layer().channels(), 6);
}

TEST(OnnxClassifier, GivesTheLogitsBehindScikitLearnsAndASigmoidsProbabilities) {
  for (const std::string name :
       {"mlp-zipmap", "mlp-scaled", "mlp-binary", "logistic", "logistic-binary", "sigmoid"}) {
    const Matrix logits = exported(name).logits(recorded(name == "sigmoid" ? "images" : "rows"));
    EXPECT_LT(gap(probabilities(logits), recorded(name + "-probabilities")), 1e-5) << name;
  }
  EXPECT_LT(gap(exported("linear-svc").logits(recorded("rows")), recorded("linear-svc-logits")), 1e-5);
  EXPECT_THAT(exported("mlp-zipmap").class_names(), ElementsAre("ant", "bee", "cow"));
  EXPECT_THAT(exported("mlp-scaled").class_names(), ElementsAre("1", "2", "3"));
  EXPECT_THAT(exported("logistic-binary").class_names(), ElementsAre("0", "1"));
  EXPECT_EQ(exported("mlp-binary").last_hidden_layer().channels(), 4);
}

TEST(OnnxClassifier, GivesARowTheSameLogitsInAnyCompany) {
  Random random(1);
  const Matrix rows = normal_matrix(150, 5, random);
  const OnnxClassifier model = exported("mlp-scaled");
  const Matrix together = model.logits(rows);
  for (const int row : {0, 63, 64, 149}) EXPECT_EQ(gap(model.logits(rows.row(row)), together.row(row)), 0);
}

TEST(OnnxClassifier, PutsANewHeadOnTheLastHiddenLayer) {
  Random random(2);
  const Matrix weights = normal_matrix(8, 5, random);
  const RowVector bias = normal_matrix(1, 5, random);
  const OnnxClassifier model = exported("residual");
  const Matrix hidden = model.forward(recorded("images"), {model.last_hidden_layer()}).activations[0];
  const OnnxClassifier changed = model.with_head(weights, bias, {"a", "b", "c", "d", "e"});
  EXPECT_LT(gap(changed.logits(recorded("images")), product(hidden, weights).rowwise() + bias), 1e-5);
  EXPECT_EQ(changed.late_layer().name, "layer2");
  EXPECT_EQ(model.class_count(), 3);
}

TEST(OnnxClassifier, ListsTheLayersOnAMiss) {
  const OnnxClassifier model = exported("residual");
  EXPECT_THAT([&] { return model.layer("layer9"); }, fails_with("include stem, layer1.0, layer1, layer1.1,"));
  EXPECT_THAT([&] { return model.layer("layer2.1.conv9"); }, fails_with("layer2.1.act2"));
  EXPECT_THAT([&] { return model.layer("act1"); }, fails_with("could be any of layer1.0.act1"));
  EXPECT_THAT([] { return exported("mlp-zipmap").layer("fc"); }, fails_with("next_activations1"));
}

TEST(OnnxClassifier, RefusesWhatItCannotRunByName) {
  EXPECT_THAT([] { return exported("forest"); },
              fails_with("forest.onnx: it uses the operator TreeEnsembleClassifier"));
  EXPECT_THAT([] { return OnnxClassifier::from_file(fixture("rows.npy")); }, fails_with("not an ONNX model"));
  onnx::Model model = parsed("sigmoid");
  model.mutable_graph()->mutable_node(2)->set_op_type("Wobble");
  EXPECT_THAT([&] { return OnnxClassifier::from_bytes(model.SerializeAsString(), "m"); },
              fails_with("Wobble"));
  model.mutable_graph()->add_input()->set_name("mask");
  EXPECT_THAT([&] { return OnnxClassifier::from_bytes(model.SerializeAsString(), "m"); },
              fails_with("2 inputs (images, mask)"));
}

TEST(OnnxClassifier, ReadsWeightsOnlyFromItsOwnFolder) {
  const ScratchFolder scratch;
  const Path file = scratch / "model/m.onnx";
  const Path weights = scratch / "model/residual.onnx.data";
  const auto open = [&] { return OnnxClassifier::from_file(file); };
  write_file(file, read_file(fixture("residual.onnx")));
  EXPECT_THAT(open, fails_with(weights.string() + ", which is missing"));

  write_file(weights, "short");
  EXPECT_THAT(open, fails_with("cut short"));
  write_file(weights, read_file(fixture("residual.onnx.data")));
  EXPECT_THAT(open().files(), ElementsAre(file, canonical(weights)));

  rename(weights, scratch / "outside");
  create_symlink(scratch / "outside", weights);
  EXPECT_THAT(open, fails_with("outside its folder"));
  for (const std::string& location : {std::string("../outside"), (scratch / "outside").string()}) {
    onnx::Model model = parsed("residual");
    for (onnx::Tensor& tensor : *model.mutable_graph()->mutable_initializer()) {
      if (tensor.data_location() == 1) tensor.mutable_external_data(0)->set_value(location);
    }
    write_file(file, model.SerializeAsString());
    EXPECT_THAT(open, fails_with("outside its folder"));
  }
  EXPECT_THAT([&] { return OnnxClassifier::from_bytes(read_file(file), "m"); },
              fails_with("in another file"));
}

TEST(OnnxClassifier, ChecksTheWeightsOfEveryPlaceThatHoldsATensor) {
  using Place = std::function<onnx::Tensor*(onnx::Model&)>;
  const auto attribute = [](onnx::Model& model) {
    return model.mutable_graph()->add_node()->add_attribute();
  };
  const std::vector<Place> places{
      [](onnx::Model& model) { return model.mutable_graph()->add_sparse_initializer()->mutable_values(); },
      [](onnx::Model& model) { return model.mutable_graph()->add_sparse_initializer()->mutable_indices(); },
      [](onnx::Model& model) { return model.add_functions()->add_node()->add_attribute()->mutable_t(); },
      [](onnx::Model& model) { return model.add_functions()->add_attribute_proto()->mutable_t(); },
      [&](onnx::Model& model) { return attribute(model)->mutable_t(); },
      [&](onnx::Model& model) { return attribute(model)->add_tensors(); },
      [&](onnx::Model& model) { return attribute(model)->mutable_sparse_tensor()->mutable_values(); },
      [&](onnx::Model& model) { return attribute(model)->add_sparse_tensors()->mutable_values(); },
      [&](onnx::Model& model) { return attribute(model)->mutable_g()->add_initializer(); },
      [&](onnx::Model& model) {
        return attribute(model)->add_graphs()->add_node()->add_attribute()->mutable_t();
      }};
  const ScratchFolder scratch;
  const Path file = scratch / "model/m.onnx";
  write_file(scratch / "model/inside", "1234");
  write_file(scratch / "model-private/outside", "1234");
  create_directory_symlink(scratch / "model-private", scratch / "model/door");
  for (const Place& place : places) {
    for (const std::string outside :
         {"../model-private/outside", "door/outside", R"(..\model-private\outside)"}) {
      onnx::Model model = parsed("logistic");
      onnx::Tensor* tensor = place(model);
      tensor->set_data_location(1);
      for (const std::string& location : Names{"inside", outside}) {
        onnx::Entry* entry = tensor->add_external_data();
        entry->set_key("location");
        entry->set_value(location);
      }
      write_file(file, model.SerializeAsString());
      EXPECT_THAT([&] { return OnnxClassifier::from_file(file); }, fails_with("outside its folder"));
    }
  }
}

TEST(OnnxClassifier, FollowsTheLinksOfTheHubCacheAndNoFurther) {
  const ScratchFolder scratch;
  const Path snapshot = scratch / "snapshots/main/onnx";
  write_file(scratch / "blobs/1", read_file(fixture("residual.onnx")));
  write_file(scratch / "blobs/2", read_file(fixture("residual.onnx.data")));
  create_directories(snapshot);
  create_symlink(Path("../../../blobs/1"), snapshot / "m.onnx");
  create_symlink(Path("../../../blobs/2"), snapshot / "residual.onnx.data");
  const auto open = [&] { return OnnxClassifier::from_file(snapshot / "m.onnx"); };
  EXPECT_LT(gap(open().logits(recorded("images")), recorded("residual-logits")), 1e-4);

  rename(scratch / "blobs/2", scratch / "private");
  create_symlink(scratch / "private", scratch / "blobs/2");
  EXPECT_THAT(open, fails_with("outside its folder"));
}

TEST(ClassOrder, MatchesLabelsToOutputs) {
  const auto assumed = [](const Names& classes, int outputs) {
    return match_outputs(classes, assumed_output_names(classes, outputs));
  };
  EXPECT_THAT(assumed({"1", "10", "2"}, 3), ElementsAre(0, 2, 1));
  EXPECT_THAT(assumed({"a10", "a2"}, 2), ElementsAre(0, 1));
  EXPECT_THAT(assumed({"3", "7.0"}, 10), ElementsAre(3, 7));
  EXPECT_THAT(assumed({"207", "281"}, 1000), ElementsAre(207, 281));
  EXPECT_THAT(assumed({"0", "1"}, 1000), ElementsAre(-1, -1));
  EXPECT_THAT(assumed({"cat", "dog"}, 3), ElementsAre(-1, -1));
  EXPECT_THAT(in_natural_order(Names{"B1", "a10", "a2"}), ElementsAre("a2", "a10", "B1"));
  EXPECT_THAT(
      match_outputs(Names{"A", "Sea_Lion", "a", "crane", "n01", "tench"},
                    Names{"a", "A", "sea lion", "n01 owl", "n02 tench, Tinca", "n03 crane", "n04 crane"}),
      ElementsAre(1, 2, 0, -1, 3, 4));
}

/// A model that gives class n the output `truth[n]` so often, and otherwise any.
Answers planted_answers(const std::vector<int>& truth, int outputs, double accuracy, int count,
                        Random& random) {
  Answers answers;
  for (int index = 0; index < count; ++index) {
    answers.classes.push_back(random.below(truth.size()));
    answers.predicted.push_back(random.uniform() < accuracy ? truth[answers.classes.back()]
                                                            : random.below(outputs));
  }
  return answers;
}

TEST(Agreement, FindsPlantedOrdersAndNoOthers) {
  const Names classes{"a", "b", "c", "d", "e", "f"};
  const std::vector<int> given = all_rows(6);
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const std::vector<int> swapped{0, 4, 2, 3, 1, 5};
    EXPECT_EQ(better_outputs(planted_answers(swapped, 6, 0.8, 200, random), classes, given, 6), swapped);
    const std::vector<int> gapped{0, 1, 3, 4, 5, 6};
    EXPECT_EQ(better_outputs(planted_answers(gapped, 7, 0.8, 200, random), classes, std::vector(6, -1), 7),
              gapped);
    for (const double accuracy : {0.0, 0.3, 0.9}) {
      for (const int count : {6, 30, 300})
        EXPECT_FALSE(better_outputs(planted_answers(given, 6, accuracy, count, random), classes, given, 6));
    }
    EXPECT_FALSE(better_outputs(planted_answers({0, 0, 2, 3, 4, 5}, 6, 0.9, 300, random), classes, given, 6));
    EXPECT_TRUE(is_near_chance(planted_answers(given, 6, 0, 400, random), given));
    EXPECT_FALSE(is_near_chance(planted_answers(given, 6, 0.3, 400, random), given));
  }
}

}  // namespace
}  // namespace fieldmark
