#include "fieldmark/encoder/checkpoint.hpp"

#include <algorithm>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

using Names = std::set<std::string>;

/// Some repositories hold both layouts, and timm's have a config.json that is not for transformers.
bool is_open_clip(const Names& names) {
  if (!names.contains("open_clip_config.json") && !names.contains("open_clip_model.safetensors"))
    return false;
  const bool is_whole =
      names.contains("open_clip_config.json") && names.contains("open_clip_model.safetensors");
  return is_whole || !names.contains("config.json") || !names.contains("model.safetensors");
}

/// What the encoder would need, whether it is there or not.
EncoderFiles wanted_files(const Names& names) {
  EncoderFiles files{.config = "config.json", .tokenizer = {"spiece.model"}, .weights = "model.safetensors"};
  if (names.contains("spiece.model")) return files;
  files.tokenizer = {"vocab.json", "merges.txt"};
  if (!names.contains("vocab.json") || !names.contains("merges.txt")) files.tokenizer = {"tokenizer.json"};
  if (is_open_clip(names)) {
    return {EncoderFamily::open_clip, "open_clip_config.json", "", files.tokenizer,
            "open_clip_model.safetensors"};
  }
  files.family = EncoderFamily::transformers_clip;
  for (const char* name : {"preprocessor_config.json", "processor_config.json"}) {
    if (names.contains(name) && files.preprocessing.empty()) files.preprocessing = name;
  }
  return files;
}

std::string pickled_weights(const Names& names, EncoderFamily family) {
  const char* usual =
      family == EncoderFamily::open_clip ? "open_clip_pytorch_model.bin" : "pytorch_model.bin";
  if (names.contains(usual)) return usual;
  const auto found = std::ranges::find_if(names, [](const std::string& name) {
    // The name goes into a line for the shell.
    const bool is_plain = name.find_first_of("'\"`$\\!\n") == std::string::npos;
    return is_plain && (name.ends_with(".pt") || name.ends_with(".pth"));
  });
  return found == names.end() ? "" : *found;
}

[[noreturn]] void refuse_weights(const Names& names, const EncoderFiles& files, const std::string& source,
                                 const std::string& into_folder) {
  if (names.contains(files.weights + ".index.json"))
    throw Error("{} has its weights in several shards, but they must be in one {}", source, files.weights);
  const std::string pickle = pickled_weights(names, files.family);
  if (pickle.empty()) throw Error("{} has no {}", source, files.weights);
  throw Error(
      "{} has its weights only as a pickle, {}, which could run code and is not read. {}In the folder, "
      "convert "
      "it with:\n  python -c \"import torch, safetensors.torch as s; w = torch.load('{}', 'cpu', "
      "weights_only=True); s.save_file({{k.removeprefix('module.'): v.contiguous().clone() for k, v in "
      "w.get('state_dict', w).items()}}, '{}')\"",
      source, pickle, into_folder, pickle, files.weights);
}

}  // namespace

std::vector<std::string> EncoderFiles::all() const {
  std::vector<std::string> names{config};
  if (!preprocessing.empty()) names.push_back(preprocessing);
  names.insert(names.end(), tokenizer.begin(), tokenizer.end());
  names.push_back(weights);
  return names;
}

std::set<std::string> file_names(const Path& folder) {
  Names names;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (std::error_code broken; entry.is_regular_file(broken)) names.insert(entry.path().filename());
  }
  if (failure) throw ReadError(folder, failure.message());
  return names;
}

bool has_encoder_files(const std::set<std::string>& names) {
  return std::ranges::all_of(wanted_files(names).all(),
                             [&](const auto& name) { return names.contains(name); });
}

EncoderFiles choose_encoder_files(const std::set<std::string>& names, const std::string& source,
                                  bool on_hub) {
  EncoderFiles files = wanted_files(names);
  const std::string into_folder =
      on_hub ? fmt::format("Download it with `hf download {} --local-dir FOLDER`, and use that folder. ",
                           source.substr(0, source.find('@')))
             : "";
  if (!names.contains(files.config)) {
    throw Error(
        "{} has no {}; an encoder needs config.json or open_clip_config.json, weights and a tokenizer",
        source, files.config);
  }
  if (!names.contains(files.weights)) refuse_weights(names, files, source, into_folder);
  if (!names.contains(files.tokenizer.front())) {
    throw Error(
        "{} has no spiece.model, which SigLIP needs, nor CLIP's vocab.json and merges.txt or tokenizer.json. "
        "{}Copy them into the folder; CLIP models share those of openai/clip-vit-base-patch32",
        source, into_folder);
  }
  return files;
}

}  // namespace fieldmark
