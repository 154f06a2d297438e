#include "fieldmark/encoder/tokenizer.hpp"

#include <glib.h>
#include <sentencepiece_processor.h>

#include <algorithm>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

bool is_utf8(const std::string& text) {
  return g_utf8_validate(text.data(), std::ssize(text), nullptr) != FALSE;
}

bool is_visible(const std::string& text) {
  for (const char* next = text.c_str(); *next != 0; next = g_utf8_find_next_char(next, nullptr)) {
    if (g_unichar_isgraph(g_utf8_get_char(next)) == FALSE || g_unichar_ismark(g_utf8_get_char(next)) != FALSE)
      return false;
  }
  return true;
}

}  // namespace

std::vector<int> Tokenizer::pieces(const std::string& phrase) const {
  if (!is_utf8(phrase)) throw Error("the phrase \"{}\" is not UTF-8 text", phrase);
  return split(phrase);
}

std::vector<int> Tokenizer::tokenize(const std::string& phrase, int positions) const {
  std::vector<int> ids = pieces(phrase);
  ids.resize(std::clamp<std::ptrdiff_t>(room(positions), 0, std::ssize(ids)));
  return framed(std::move(ids), positions);
}

std::string Tokenizer::word(int id) const {
  const std::string text = spelling(id);
  return is_utf8(text) && is_visible(text) && split(text) == std::vector{id} ? text : "";
}

SiglipTokenizer::SiglipTokenizer(const Path& model_file)
    : pieces_(std::make_shared<sentencepiece::SentencePieceProcessor>()) {
  if (!pieces_->LoadFromSerializedProto(read_file(model_file)).ok()) {
    throw Error("{} is not a SentencePiece model", model_file.string());
  }
}

std::vector<int> SiglipTokenizer::framed(std::vector<int> pieces, int positions) const {
  pieces.resize(positions, pieces_->eos_id());
  return pieces;
}

std::vector<int> SiglipTokenizer::split(const std::string& phrase) const {
  // ASCII first, since glib follows the locale, which Python sets, and the Turkish one has its own small I.
  std::string text = phrase;
  std::ranges::transform(text, text.begin(), g_ascii_tolower);
  const std::unique_ptr<char, decltype(&g_free)> lower(g_utf8_strdown(text.data(), std::ssize(text)), g_free);
  text = lower.get();
  std::erase_if(text, [](char letter) { return g_ascii_ispunct(letter); });
  return pieces_->EncodeAsIds(text);
}

std::string SiglipTokenizer::spelling(int id) const {
  return id < pieces_->GetPieceSize() ? pieces_->DecodeIds(std::vector{id}) : "";
}

}  // namespace fieldmark
