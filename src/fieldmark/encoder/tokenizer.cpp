#include "fieldmark/encoder/tokenizer.hpp"

#include <glib.h>
#include <sentencepiece_processor.h>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

std::string canonical(const std::string& phrase) {
  if (g_utf8_validate(phrase.data(), std::ssize(phrase), nullptr) == FALSE) {
    throw Error("the phrase \"{}\" is not UTF-8 text", phrase);
  }
  const std::unique_ptr<char, decltype(&g_free)> lower(g_utf8_strdown(phrase.data(), std::ssize(phrase)),
                                                       g_free);
  std::string text = lower.get();
  std::erase_if(text, [](char letter) { return g_ascii_ispunct(letter); });
  return text;
}

}  // namespace

SiglipTokenizer::SiglipTokenizer(const Path& model_file)
    : pieces_(std::make_shared<sentencepiece::SentencePieceProcessor>()) {
  if (!pieces_->LoadFromSerializedProto(read_file(model_file)).ok()) {
    throw Error("{} is not a SentencePiece model", model_file.string());
  }
}

std::vector<int> SiglipTokenizer::tokenize(const std::string& phrase, int length) const {
  std::vector<int> ids = pieces_->EncodeAsIds(canonical(phrase));
  ids.resize(length, pieces_->eos_id());
  ids.back() = pieces_->eos_id();
  return ids;
}

}  // namespace fieldmark
