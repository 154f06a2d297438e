#include "fieldmark/explain/explainer.hpp"

#include <gmock/gmock.h>
#include <openvino/op/max_pool.hpp>
#include <openvino/op/parameter.hpp>
#include <openvino/op/relu.hpp>
#include <openvino/op/sign.hpp>
#include <openvino/runtime/core.hpp>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/explain/audit.hpp"
#include "fieldmark/explain/plan.hpp"
#include "fieldmark/explain/tape.hpp"
#include "fieldmark/model/onnx_classifier.hpp"
#include "support/matrices.hpp"

namespace fieldmark {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Graph = std::shared_ptr<ov::Model>;

Path fixture(const std::string& name) { return Path(FIELDMARK_SOURCE_DIR) / "tests/fixtures/explain" / name; }

/// As exported: with shape subgraphs, and for the older exporter a dynamic batch.
Graph exported(const std::string& name) { return ov::Core().read_model(fixture(name + ".onnx").string()); }

Matrix images() { return read_npy(fixture("images.npy")).topRows(2); }
Matrix references() { return read_npy(fixture("images.npy")).bottomRows(4); }

float distance(const Matrix& found, const Matrix& wanted) { return (found - wanted).norm() / wanted.norm(); }

Node named(Node tensor, const std::string& name) {
  tensor.get_node()->set_friendly_name(name);
  tensor.set_names({name});
  return tensor;
}

Graph graph_of(const ov::PartialShape& shape, const std::function<Node(const Node&)>& build) {
  const auto input = std::make_shared<ov::op::v0::Parameter>(ov::element::f32, shape);
  return std::make_shared<ov::Model>(ov::OutputVector{build(input)}, ov::ParameterVector{input});
}

Node relu(const Node& x) { return make_node<ov::op::v0::Relu>(x); }

Node dense(const Node& x, int outputs, Random& random) {
  const Matrix weights = normal_matrix(outputs, x.get_partial_shape().rbegin()->get_length(), random);
  return linear(x, weights, normal_matrix(1, outputs, random), Arithmetic::float32);
}

/// The sum of each explanation is what the logits say, whatever the explainer itself has measured.
void expect_complete(const GraphExplainer& explainer, const Matrix& inputs, const Matrix& background) {
  const Attributions found = explainer.explain(inputs, Rows(inputs.rows(), 1));
  const float baseline = explainer.explain(background, Rows(background.rows())).logits.col(1).mean();
  for (int row = 0; row < inputs.rows(); ++row)
    EXPECT_NEAR(found.relevance.row(row).sum(), found.logits(row, 1) - baseline, 1e-4 * found.logits.norm());
  EXPECT_LT(found.worst_error, 1e-3);
}

class ExportedFamily : public testing::TestWithParam<std::string> {};

TEST_P(ExportedFamily, IsCompleteAndHasTorchsGradientFromBothExporters) {
  std::vector<Matrix> maps;
  for (const char* exporter : {"", "-legacy"}) {
    const Graph model = exported(GetParam() + exporter);
    const GraphExplainer explainer(model, references());
    expect_complete(explainer, images(), references());
    maps.push_back(explainer.explain(images(), Rows{1, 3}).relevance);
    const GraphExplainer gradient(model, Matrix(), {.method = BackwardMethod::gradient});
    EXPECT_LT(distance(gradient.explain(images(), Rows{1, 0}).relevance.topRows(1),
                       read_npy(fixture(GetParam() + "-gradient.npy"))),
              1e-4);
  }
  EXPECT_LT(distance(maps[0], maps[1]), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(GraphExplainer, ExportedFamily,
                         testing::Values("mlp", "resnet", "mobilenet", "efficientnet", "convnext", "vit",
                                         "timm-vit", "neighbours"));

TEST(GraphExplainer, EqualsShapOnAnMlp) {
  const Matrix found = GraphExplainer(exported("mlp"), references()).explain(images(), Rows{1, 1}).relevance;
  EXPECT_LT(distance(found, read_npy(fixture("mlp-shap.npy"))), 1e-5);
}

TEST(GraphExplainer, TheFirstLayersShortcutEqualsTheFullPassOnMostlyBlankInputs) {
  Random random(3);
  const Graph model = graph_of({-1, 600}, [&](const Node& x) {
    return dense(relu(dense(named(x * 2 + -1, "scaled"), 9, random)), 3, random);
  });
  const Matrix inputs = normal_matrix(300, 600, random).cwiseMax(1);
  const Matrix background = normal_matrix(40, 600, random).cwiseMax(1);
  const Rows targets(300, -1);
  EXPECT_LT(
      distance(GraphExplainer(model, background).explain(inputs, targets).relevance,
               GraphExplainer(model, background, {.layer = "scaled"}).explain(inputs, targets).relevance),
      1e-5);
}

TEST(GraphExplainer, ALinearModelsRelevanceIsWeightTimesChange) {
  const Graph model = graph_of({1, 2}, [](const Node& x) {
    return matrix_product(x, constant(Matrix{{1, 2}, {3, -4}}), false, false);
  });
  const Attributions found =
      GraphExplainer(model, Matrix{{0, 1}, {2, 1}}).explain(Matrix{{5, 0}, {0, 3}}, Rows{-1, -1});
  EXPECT_EQ(found.relevance, (Matrix{{8, 4}, {-1, 6}}));
}

TEST(GraphExplainer, BatchThreadsAndBudgetChangeNoBit) {
  Random random(4);
  const Matrix inputs = normal_matrix(37, images().cols(), random);
  const Matrix background = normal_matrix(11, inputs.cols(), random);
  const Rows targets(inputs.rows(), -1);
  for (const char* name : {"mlp", "resnet", "vit"}) {
    const GraphExplainer explainer(exported(name), background);
    const Matrix whole = explainer.explain(inputs, targets).relevance;
    EXPECT_TRUE(explainer.explain(inputs.row(21), Rows{-1}).relevance == whole.row(21)) << name;
    for (const std::int64_t budget : {0, 9'000'000}) {
      with_threads(1, [&] {
        const GraphExplainer streaming(exported(name), background, {.memory_budget = budget});
        EXPECT_TRUE(streaming.explain(inputs, targets).relevance == whole) << name;
      });
    }
  }
}

TEST(GraphExplainer, HoldsNoMoreThanItsBudgetForAnyNumberOfReferences) {
  constexpr std::int64_t width = 1'000'000;
  const Graph model = graph_of({1, width}, [](const Node& x) { return sum_over(relu(x), {1}); });
  for (const int count : {1, 30, 100'000}) {
    const ExplanationPlan plan(*model, {.memory_budget = 400 * width}, count);
    const Eigen::Index references = plan.cached_count + (plan.cached_count < count ? plan.chunk_size : 0);
    // An input has its values, its activations and a sum in each lane.
    EXPECT_LE(references + Eigen::Index{plan.block_size} * (2 + plan.lanes), 100) << count;
    EXPECT_GE(references, std::min(count, 30));
  }
}

TEST(GraphExplainer, GivesTheSameBitsForAModelThatHasTravelled) {
  for (const std::string name : {"neighbours", "timm-vit"}) {
    const auto classifier = OnnxClassifier::from_file(fixture(name + ".onnx"));
    const auto explained = [](const OnnxClassifier& model) {
      return GraphExplainer(model.graph(), references()).explain(images(), Rows{0, 1}).relevance;
    };
    EXPECT_TRUE(explained(OnnxClassifier::unpacked(classifier.packed())) == explained(classifier)) << name;
  }
}

TEST(GraphExplainer, StackedOverlappingPoolsWithTiesAreComplete) {
  Random random(5);
  const auto pool = [](const Node& x, std::size_t stride) {
    return make_node<ov::op::v1::MaxPool>(x, ov::Strides(2, stride), ov::Shape{1, 1}, ov::Shape{1, 1},
                                          ov::Shape{3, 3});
  };
  const Graph model = graph_of({1, 2, 12, 12}, [&](const Node& x) {
    return dense(reshape(pool(pool(pool(relu(x), 1), 2), 2), {1, -1}), 2, random);
  });
  const Matrix background = normal_matrix(5, 288, random).array().round();
  expect_complete(GraphExplainer(model, background), normal_matrix(6, 288, random).array().round(),
                  background);
}

TEST(GraphExplainer, ExplainsLayersByChannelAndByPlace) {
  struct Case {
    std::string model;
    std::string module;
    int channels;
    int side;
  };
  for (const auto& [name, module, channels, side] : std::vector<Case>{{"resnet", "layer2", 4, 4},
                                                                      {"convnext", "features.1.0", 6, 8},
                                                                      {"timm-vit", "patch_embed", 12, 4}}) {
    const auto classifier = OnnxClassifier::from_file(fixture(name + ".onnx"));
    const GraphExplainer explainer(classifier.graph(), references(),
                                   {.layer = classifier.layer(module).tensor});
    expect_complete(explainer, images(), references());
    const Attributions found = explainer.explain(images(), Rows{0, 1});
    EXPECT_FALSE(found.is_bypassed);
    EXPECT_EQ(found.relevance.cols(), channels);
    EXPECT_EQ(std::pair(found.heat_height, found.heat_width), std::pair(side, side));
    EXPECT_NEAR(found.heat.row(1).sum(), found.relevance.row(1).sum(), 1e-4);
  }
}

TEST(GraphExplainer, HeatLeavesOutTheClassTokenAndLiesWhereTheCauseIs) {
  // Five tokens of three features, of which the logit reads the fourth token's last.
  const Graph model = graph_of({1, 4, 4, 1}, [](const Node& x) {
    const Node tokens =
        named(reshape(matrix_product(reshape(x, {1, 16}), constant(Matrix::Identity(16, 15)), false, false),
                      {1, 5, 3}),
              "tokens");
    return matrix_product(reshape(tokens, {1, 15}), constant(RowVector::Unit(15, 11)), false, true);
  });
  const Attributions found = GraphExplainer(model, Matrix::Zero(1, 16), {.layer = "tokens"})
                                 .explain(Matrix::Constant(1, 16, 2), Rows{0});
  EXPECT_EQ(found.relevance, (Matrix{{0, 0, 2}}));
  EXPECT_EQ(found.heat, (Matrix{{0, 0, 2, 0}}));
}

TEST(GraphExplainer, CountsWhatPassesALayerBy) {
  const Graph model = graph_of({1, 2}, [](const Node& x) { return x + named(relu(x), "branch") * 3; });
  const GraphExplainer explainer(model, Matrix{{-1, 0}}, {.layer = "branch"});
  const Attributions found = explainer.explain(Matrix{{2, 0}}, Rows{0});
  EXPECT_TRUE(found.is_bypassed);
  EXPECT_EQ(found.relevance, (Matrix{{6, 0}}));
  EXPECT_LT(found.worst_error, 1e-6);
}

TEST(GraphExplainer, NamesTheNodeThatBreaksCompleteness) {
  const Graph model =
      graph_of({1, 2}, [](const Node& x) { return relu(named(relu(x) + 1e8F, "swamped")) + -1e8F; });
  const GraphExplainer explainer(model, Matrix{{0, 0}});
  EXPECT_THAT(
      [&] {
        std::ignore = explainer.explain(Matrix{{1, 9}}, Rows{0});
      },
      ThrowsMessage<Error>(testing::AllOf(HasSubstr("incomplete"), HasSubstr("Add 'swamped'"))));
}

TEST(GraphExplainer, TheAuditFindsAWrongRuleInARealModel) {
  BackwardRules rules = standard_rules();
  rules["Softmax"] = [](BackwardStep& step) { step.send(0, step.multipliers()); };
  const Graph model = simplified_model(*exported("vit"));
  EXPECT_THAT(leakiest_node(*model, rules, {}, images().row(0), 1, references()),
              testing::StartsWith("Softmax '"));
}

TEST(GraphExplainer, RefusesOnlyOperatorsThatItMustPass) {
  const Graph model =
      graph_of({1, 2}, [](const Node& x) { return named(make_node<ov::op::v0::Sign>(x), "sign") * 2; });
  const Matrix background{{-1, 1}};
  EXPECT_THAT([&] { GraphExplainer(model, background); },
              ThrowsMessage<UnsupportedOperatorError>(HasSubstr("Sign 'sign'")));
  EXPECT_THROW(check_explainable(*model, {}), UnsupportedOperatorError);
  EXPECT_EQ(GraphExplainer(model, background, {.layer = "sign"}).explain(Matrix{{3, 3}}, Rows{0}).relevance,
            (Matrix{{4, 0}}));
}

TEST(GraphExplainer, ExplainsWhatIsWrongWithARequest) {
  const Graph model = graph_of({1, 2}, [](const Node& x) { return exponential(x); });
  const auto expect_refusal = [&](const Matrix& background, const std::string& layer, const Matrix& inputs,
                                  const Rows& targets, const char* words) {
    EXPECT_THAT(
        [&] { std::ignore = GraphExplainer(model, background, {.layer = layer}).explain(inputs, targets); },
        ThrowsMessage<Error>(HasSubstr(words)));
  };
  const Matrix row{{0, 1}};
  expect_refusal(Matrix(0, 2), "", row, {0}, "at least one reference");
  expect_refusal(Matrix::Zero(1, 3), "", row, {0}, "each reference has 3");
  expect_refusal(row, "", Matrix::Zero(1, 3), {0}, "each input has 3");
  expect_refusal(row, "absent", row, {0}, "no tensor named 'absent'");
  expect_refusal(row, "", row, {0, 0}, "2 targets for 1 inputs");
  expect_refusal(row, "", row, {2}, "cannot explain logit 2");
  expect_refusal(row, "", row * NAN, {0}, "not finite");
}

TEST(GraphExplainer, ReportsProgressUpToTheLastInputAndStopsWhenTold) {
  const GraphExplainer explainer(exported("mlp"), references());
  std::vector<std::int64_t> counts;
  std::ignore = explainer.explain(images(), Rows{0, 0},
                                  {.step = [&](const Step& step) { counts.push_back(step.done); }});
  EXPECT_TRUE(std::ranges::is_sorted(counts));
  EXPECT_EQ(counts.back(), 2);
  const Progress stopping{.step = [](const Step& step) {
    if (step.done > 0) throw Error("stopped");
  }};
  EXPECT_THROW(std::ignore = explainer.explain(images(), Rows{0, 0}, stopping), Error);
}

}  // namespace
}  // namespace fieldmark
