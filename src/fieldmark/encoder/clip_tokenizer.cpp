#include "fieldmark/encoder/clip_tokenizer.hpp"

#include <nlohmann/json.hpp>

#include <set>
#include <sstream>
#include <unordered_map>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

constexpr const char* word_end = "</w>";

/// Tokens as the files write them.
struct PairTable {
  std::unordered_map<std::string, int> ids;
  std::vector<std::pair<std::string, std::string>> merges;  ///< The first is made first.

  void add_merge(const std::string& line) {
    auto& [left, right] = merges.emplace_back();
    std::istringstream(line) >> left >> right;
  }
};

/// Not through `read_json`, whose ordered objects take seconds over 49,000 keys.
PairTable read_table(const std::vector<Path>& files) try {
  const auto json = nlohmann::json::parse(read_file(files.front()));
  PairTable table;
  if (files.size() == 1) {
    json.at("model").at("vocab").get_to(table.ids);
    for (const auto& merge : json.at("model").at("merges"))
      merge.is_string() ? table.add_merge(merge) : table.merges.push_back(merge);
    return table;
  }
  json.get_to(table.ids);
  std::istringstream lines(read_file(files.back()));
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with("#version")) table.add_merge(line);
  }
  return table;
} catch (const nlohmann::json::exception& failure) {
  throw ReadError(files.front(), failure.what());
}

/// The files write a visible Latin-1 byte as itself, and the others in turn as the letters from U+0100 on.
std::array<std::string, 256> byte_letters() {
  std::array<std::string, 256> letters;
  for (int byte = 0, spare = 256; byte < 256; ++byte) {
    const bool visible = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    const int letter = visible ? byte : spare++;
    if (letter >= 0x80) letters[byte] += static_cast<char>(0xC0 | letter >> 6);
    letters[byte] += static_cast<char>(letter < 0x80 ? letter : 0x80 | (letter & 0x3F));
  }
  return letters;
}

}  // namespace

ClipTokenizer::ClipTokenizer(const std::vector<Path>& files, bool mends) : words_(mends) {
  const PairTable table = read_table(files);
  const auto id_of = [&](const std::string& token) {
    if (const auto found = table.ids.find(token); found != table.ids.end()) return found->second;
    throw Error("{} is not a whole CLIP vocabulary: it lacks the token {}", files.front().string(), token);
  };
  // The config's own end token id is wrong in old checkpoints.
  start_ = id_of("<|startoftext|>");
  end_ = id_of("<|endoftext|>");
  const auto letters = byte_letters();
  for (int byte = 0; byte < 256; ++byte) {
    inner_bytes_[byte] = id_of(letters[byte]);
    final_bytes_[byte] = id_of(letters[byte] + word_end);
    spellings_[inner_bytes_[byte]] = spellings_[final_bytes_[byte]] = static_cast<char>(byte);
  }
  for (const auto& [left, right] : table.merges) {
    const std::pair pair(id_of(left), id_of(right));
    const Merge merge{static_cast<int>(merges_.size()), id_of(left + right)};
    merges_.try_emplace(pair, merge);
    spellings_[merge.id] = spellings_[pair.first] + spellings_[pair.second];
    // Each merge could then double a spelling.
    if (spellings_[merge.id].size() > left.size() + right.size())
      throw Error("{} gives one id to several tokens", files.front().string());
  }
}

std::vector<int> ClipTokenizer::framed(std::vector<int> pieces, int /*positions*/) const {
  pieces.insert(pieces.begin(), start_);
  pieces.push_back(end_);
  return pieces;
}

std::vector<int> ClipTokenizer::split(const std::string& phrase) const {
  std::vector<int> ids;
  for (const std::string& word : words_.split(phrase)) {
    std::vector<int> bytes;
    bytes.reserve(word.size());
    for (const char byte : word) bytes.push_back(inner_bytes_[static_cast<unsigned char>(byte)]);
    bytes.back() = final_bytes_[static_cast<unsigned char>(word.back())];
    const std::vector<int> tokens = merged(std::move(bytes));
    ids.insert(ids.end(), tokens.begin(), tokens.end());
  }
  return ids;
}

/// Joins the pair of the lowest rank, the leftmost first, for as long as there is one.
std::vector<int> ClipTokenizer::merged(std::vector<int> ids) const {
  std::map<int, int> tokens;  // By the place of their first byte.
  for (int place = 0; place < std::ssize(ids); ++place) tokens.emplace_hint(tokens.end(), place, ids[place]);
  const auto merge_at = [&](std::map<int, int>::const_iterator left) -> const Merge* {
    if (left == tokens.end() || std::next(left) == tokens.end()) return nullptr;
    const auto found = merges_.find({left->second, std::next(left)->second});
    return found == merges_.end() ? nullptr : &found->second;
  };
  std::set<std::pair<int, int>> waiting;  // Ranks and places. Other merges may have overtaken an entry.
  const auto offer = [&](std::map<int, int>::const_iterator left) {
    if (const Merge* merge = merge_at(left)) waiting.emplace(merge->rank, left->first);
  };
  for (auto left = tokens.begin(); left != tokens.end(); ++left) offer(left);
  while (!waiting.empty()) {
    const auto [rank, place] = waiting.extract(waiting.begin()).value();
    const auto left = tokens.find(place);
    const Merge* merge = merge_at(left);
    if (merge == nullptr || merge->rank != rank) continue;
    left->second = merge->id;
    tokens.erase(std::next(left));
    offer(left);
    if (left != tokens.begin()) offer(std::prev(left));
  }
  ids.clear();
  for (const auto& [place, id] : tokens) ids.push_back(id);
  return ids;
}

std::string ClipTokenizer::spelling(int id) const {
  const auto found = spellings_.find(id);
  return found == spellings_.end() ? "" : found->second;
}

}  // namespace fieldmark
