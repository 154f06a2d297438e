#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

enum class EncoderFamily : std::uint8_t { siglip, transformers_clip, open_clip };

/// The files of an encoder, by their names in its folder.
struct EncoderFiles {
  EncoderFamily family = EncoderFamily::siglip;
  std::string config;
  std::string preprocessing;  ///< Of CLIP in the transformers layout; "" where it has none.
  std::vector<std::string> tokenizer;
  std::string weights;

  /// In the order in which they enter the digest. The weights come last.
  [[nodiscard]] std::vector<std::string> all() const;
};

/// The names of the files in a folder.
std::set<std::string> file_names(const Path& folder);

/// Whether `names` hold all that an encoder needs.
bool has_encoder_files(const std::set<std::string>& names);

/// The encoder's files among `names`. Where some are missing, the error says what to do about `source`: a
/// folder or, with `on_hub`, a repository.
EncoderFiles choose_encoder_files(const std::set<std::string>& names, const std::string& source, bool on_hub);

}  // namespace fieldmark
