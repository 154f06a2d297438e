#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/base/shared_matrix.hpp"
#include "fieldmark/encoder/encoder.hpp"

namespace fieldmark {

// Each option's name, default and help stand here and nowhere else. `fields` hands them to a visitor:
// `visit(name, value, help)`, with the allowed words as a fourth argument where there are few.

using Choices = std::vector<std::string>;

/// Visits the fields of `options`, but for those that mean nothing to a job.
template <typename Options>
void fields_but(Options& options, const std::vector<std::string_view>& left_out, auto&& visit) {
  Options::fields(options, [&](const char* name, auto&&... rest) {
    if (std::ranges::count(left_out, std::string_view(name)) == 0) visit(name, rest...);
  });
}

class Workers;

/// What does the costly steps. It is no part of a run's settings.
struct Machines {
  std::string device = "CPU";
  std::string scheduler;
  std::shared_ptr<Workers> workers;  ///< The way to the machines of `scheduler`, or to the caller's.
  std::shared_ptr<const Encoder> own_encoder;  ///< The caller's, which stands in for the one that is named.

  static void fields(auto& self, auto&& visit) {
    visit("device", self.device, "The OpenVINO device that runs the encoder, as in GPU or NPU");
    visit(
        "scheduler", self.scheduler,
        "Encode and explain on this Dask cluster: its address, or its scheduler file. Images are sent to it");
  }
};

struct EncoderOptions {
  std::string encoder = default_encoder;
  std::string precision = "fast";
  Machines machines;

  static void fields(auto& self, auto&& visit) {
    visit("encoder", self.encoder,
          "The image and text encoder: its name, or a folder with a SigLIP or CLIP checkpoint");
    visit("precision", self.precision,
          "fast uses 8-bit arithmetic; faster also merges alike patches; exact uses float32",
          Choices{"faster", "fast", "exact"});
  }
};

struct DataOptions : EncoderOptions {
  std::string features;
  std::string individual;
  int max_per_class = 0;
  std::uint64_t seed = 0;
  std::string feature_columns;
  std::string path_column;
  std::string label_column;
  std::optional<SharedMatrix> held_features;  ///< The caller's; `features` is then what messages call them.

  static void fields(auto& self, auto&& visit) {
    EncoderOptions::fields(self, visit);
    visit("features", self.features, "A .npy file of your own vectors, with a row for each row of DATA");
    visit("feature-columns", self.feature_columns,
          "Read DATA as a numeric table: all, or column names and ranges, as in age,width:depth");
    visit("path-column", self.path_column, "The CSV column of file names, if it has no usual name");
    visit("label-column", self.label_column, "The CSV column of classes, if it has no usual name");
    visit("individual", self.individual,
          "The CSV column whose equal values are one animal, video or patient");
    visit("max-per-class", self.max_per_class, "Use a random sample of this many images a class; 0 uses all");
    visit("seed", self.seed, "Decides the held-out images and every other random choice");
  }

  void check() const;
};

struct DemoOptions {
  int classes = 6;
  int per_class = 48;
  bool fair_backdrops = false;

  static void fields(auto& self, auto&& visit) {
    visit("classes", self.classes, "How many classes to draw");
    visit("per-class", self.per_class, "How many images of each");
    visit("fair-backdrops", self.fair_backdrops, "Tie no class to its backdrop");
  }
};

}  // namespace fieldmark
