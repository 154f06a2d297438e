#pragma once

#include "fieldmark/data/held.hpp"
#include "fieldmark/study/models/train_inputs.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

/// Inputs as a model takes them.
struct ReadyInputs {
  std::vector<std::int64_t> shape;  ///< Of one input.
  SharedMatrix values;              ///< A row each.
};

inline bool is_npy(const Path& file) { return file.extension() == ".npy"; }

/// DATA that may also be ready inputs: a .npy file, or the caller's array.
struct ModelData : DataSource {
  std::optional<ReadyInputs> array;

  [[nodiscard]] bool is_ready() const { return array || is_npy(path); }

  /// The array, or else what the file holds.
  [[nodiscard]] ReadyInputs ready_inputs() const;
};

/// How an image becomes the input of the user's model. An option that is given overrides the preset.
struct PreprocessOptions {
  std::string preprocess = "auto";
  std::string input_size;
  double crop = 0;
  bool stretch = false;
  std::string interpolation = "auto";
  double pixel_max = 0;
  std::string mean;
  std::string deviation;
  bool bgr = false;
  bool ignore_exif = false;
  std::string layout = "auto";

  static void fields(auto& self, auto&& visit) {
    visit(
        "preprocess", self.preprocess,
        "How the model's images were prepared; auto is imagenet for photos, and unit for small or grey ones",
        Choices{"auto", "imagenet", "inception", "clip", "caffe", "cifar", "mnist", "unit", "raw"});
    visit("input-size", self.input_size,
          "224 or WIDTHxHEIGHT, for a model that leaves its input's size open");
    visit("crop", self.crop, "The share of the short side that a centre crop keeps; 0 follows the preset");
    visit("stretch", self.stretch, "Stretch the whole image to the input's size, with no crop");
    visit("interpolation", self.interpolation, "The filter for resizing",
          Choices{"auto", "bilinear", "bicubic"});
    visit("pixel-max", self.pixel_max, "The value of white before --mean and --std; 0 follows the preset");
    visit("mean", self.mean, "Subtracted from each channel, as in 0.485,0.456,0.406");
    visit("std", self.deviation, "Then divides each channel, as in 0.229,0.224,0.225");
    visit("bgr", self.bgr, "Give the channels as blue, green, red");
    visit("ignore-exif", self.ignore_exif, "Leave photos unturned, as Pillow does");
    visit("layout", self.layout, "The order of the input's axes",
          Choices{"auto", "channels-first", "channels-last"});
  }

  /// Whether any option is given that means nothing for inputs other than images.
  [[nodiscard]] bool changes_pixels() const;
};

struct ModelOptions : PreprocessOptions {
  std::string model;
  std::string layer;
  std::string class_order;
  std::string head = "auto";
  bool ignore_accuracy = false;
  std::string explainer = "deepshap";
  std::string references;
  int reference_count = 0;
  int samples = 0;
  int segments = 0;
  bool hog = false;
  TrainOptions training;  ///< For a model or a head that is trained here.
  /// The caller's; `references` is then what messages call them.
  std::optional<ModelData> held_references;

  static void fields(auto& self, auto&& visit) {
    visit("model", self.model, "Your classifier, as an ONNX file");
    visit("layer", self.layer, "The module to look at, as in layer3 or blocks.5, or input");
    visit("class-order", self.class_order,
          "The class of each output: sorted, natural, a list as in cat,dog, or a file with a name on each "
          "line");
    visit("head", self.head, "own uses the model's outputs; fit fits a new last layer to your classes",
          Choices{"auto", "own", "fit"});
    visit("ignore-accuracy", self.ignore_accuracy,
          "Go on though the accuracy suggests a mistake in the set-up");
    visit("explainer", self.explainer, "lime and loo (leave one out) need only the model's predictions",
          Choices{"deepshap", "gradient", "lime", "loo"});
    visit("references", self.references,
          "The data that inputs are compared with; by default a sample of DATA");
    visit("reference-count", self.reference_count,
          "How many references; 0 is 16 for photos and 100 for other inputs, or up to 100 and 1,000 of "
          "--references");
    visit("samples", self.samples, "How many altered copies of each input lime tries; 0 chooses");
    visit("segments", self.segments, "About how many parts lime and loo cut an image into; 0 chooses");
    visit("hog", self.hog, "Use the histograms of oriented gradients of each map");
    PreprocessOptions::fields(self, visit);
    TrainOptions::fields(self.training, visit);
  }

  void check() const;

  [[nodiscard]] ModelData reference_data() const { return held_references.value_or(ModelData{{references}}); }

  /// Whether the explainer needs only predictions.
  [[nodiscard]] bool is_black_box() const { return explainer == "lime" || explainer == "loo"; }
};

}  // namespace fieldmark
