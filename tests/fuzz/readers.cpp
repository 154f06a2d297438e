#include "readers.hpp"

#include <fstream>

#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/idx_file.hpp"
#include "fieldmark/data/image.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/data/number.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/encoder/clip_config.hpp"
#include "fieldmark/encoder/clip_tokenizer.hpp"
#include "fieldmark/encoder/siglip_config.hpp"
#include "fieldmark/llm/protocol.hpp"
#include "fieldmark/marks/answers.hpp"
#include "fieldmark/marks/lexicon.hpp"
#include "fieldmark/model/onnx_file.hpp"
#include "fieldmark/model/onnx_rewrite.hpp"
#include "fieldmark/runtime/safetensors.hpp"
#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/store/decisions.hpp"

namespace fieldmark {
namespace {

using namespace std::string_literals;
using Bytes = const std::string&;
using File = const Path&;

Path fixture(const char* name) { return Path(FIELDMARK_SOURCE_DIR) / "tests/fixtures" / name; }

std::string sample(const char* name) { return read_file(fixture(name)); }

/// Few changes to a header would get past its length field. So an input that starts with a brace is a header
/// up to its first line end, and gets `magic` and the right length, in `width` bytes, in front.
Path framed(Bytes bytes, File file, const std::string& magic, int width) {
  if (!bytes.starts_with('{')) return file;
  Path whole = file.string() + ".framed";
  remove(whole);
  const std::size_t length = bytes.find('\n') + 1;
  std::ofstream stream(whole, std::ios::binary);
  stream << magic;
  for (int place = 0; place < width; ++place) stream << static_cast<char>(length >> (8 * place));
  stream << bytes;
  return whole;
}

void read_tensors(Bytes bytes, File file) {
  const Safetensors tensors(framed(bytes, file, "", 8));
  static_cast<void>(tensors.read("a", {2, 3}));
  static_cast<void>(tensors.read_rows("a", {2, 3}, std::vector{1, 0}));
  static_cast<void>(tensors.read("b", {4}));
}

std::string bmp(char bits, char compression, const std::string& palette, const std::string& pixels) {
  const auto word = [](std::size_t value) { return static_cast<char>(value) + "\0\0\0"s; };
  const std::size_t start = 54 + palette.size();
  return "BM" + word(start + pixels.size()) + word(0) + word(start) + word(40) + word(2) + word(2) + "\1\0"s +
         bits + '\0' + word(compression) + word(pixels.size()) + word(0) + word(0) +
         word(palette.size() / 4) + word(0) + palette + pixels;
}

void read_data(Bytes bytes, File file) {
  const Path table = file.string() + ".csv";
  remove(table);
  create_symlink(file.filename(), table);
  read_dataset(table, {.needs_paths = false, .feature_columns = bytes.starts_with("path") ? "" : "all"});
}

std::vector<FuzzedReader> data_readers() {
  const std::vector<std::string> tables{
      "path,label,split,note\r\na.png,cat,train,\"two\nlines, \"\"quoted\"\"\"\r\nb.png,dog,test,=1+1\r\n",
      "Title\n\nlabel;x;y\ncaf\xE9;1,5;2.000,1\nth\xE9;-3e2;NA\ncaf\xE9;7;8\n",
      "\xFF\xFEl\0a\0b\0e\0l\0\t\0x\0\n\0a\0\t\0\x31\0\n\0b\0\t\0\x32\0\n\0"s};
  return {
      {"npy",
       {sample("models/rows.npy"),
        "{'descr': '>f2', 'fortran_order': True, 'shape': (2, 3, 2), }\n" + std::string(24, '1'),
        "{'descr': '|u1', 'fortran_order': False, 'shape': (4L, 6L), }\n" + std::string(24, '2')},
       [](Bytes bytes, File file) { read_npy_array(framed(bytes, file, "\x93NUMPY\1\0"s, 2)); }},
      {"idx-images",
       {"\0\0\x08\3\0\0\0\2\0\0\0\2\0\0\0\2imagesof"s, "\0\0\x08\4\0\0\0\1\0\0\0\1\0\0\0\2\0\0\0\3colour"s},
       [](Bytes, File file) { read_image_stack(file); }},
      {"idx-labels",
       {sample("run-format-1-parts/bands/train-labels-idx1-ubyte.gz"), "\0\0\x0B\2\0\0\0\2\0\0\0\2abcdefgh"s},
       [](Bytes, File file) { read_idx_labels(file); }},
      {"bmp",
       {bmp(24, 0, "", std::string(16, 'p')), bmp(1, 0, "blckwhte", std::string(8, '@')),
        bmp(8, 1, "blckwhte", "\2\1\0\0\2\0\0\1"s)},
       [](Bytes bytes, File) { decode_square(bytes, 4); }},
      {"table", tables,
       [](Bytes, File file) {
         to_csv(read_table(file, {"path", "label"}));
       }},
      {"table-as-data", tables, read_data},
      {"number", {"-1,234.5e-3", "(€1.234,50)", "12 %", "1'000'000", "true", "N/A"}, [](Bytes bytes, File) {
         is_missing_value(bytes) || read_number(bytes).is_number();
       }}};
}

void tokenize(const Tokenizer& tokenizer, const std::string& phrase) {
  for (const int id : tokenizer.tokenize(phrase, 8)) static_cast<void>(tokenizer.word(id));
}

FuzzedReader phrase_reader(const char* name, const std::shared_ptr<const Tokenizer>& tokenizer) {
  return {name,
          {"A bird's yellow-green breast, 12 spots!", "ΟΔΟΣ İ ﬁ “q” &amp;#8217; &#x41; <|endoftext|> 鳥 😀"},
          [tokenizer](Bytes bytes, File) { tokenize(*tokenizer, bytes); }};
}

FuzzedReader clip_config_reader(const char* name, const char* seed, EncoderFamily family) {
  return {name, {sample(seed)}, [family](Bytes, File file) {
            read_clip_config(file.parent_path(), {.family = family, .config = file.filename()});
          }};
}

std::vector<FuzzedReader> encoder_readers() {
  const Path vocabulary = fixture("tiny-open-clip/vocab.json");
  const Path merges = fixture("tiny-open-clip/merges.txt");
  return {
      {"safetensors",
       {R"({"__metadata__":{"a":"b"},"a":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]},)"
        R"("b":{"dtype":"BF16","shape":[4],"data_offsets":[24,32]}})"
        "\n" +
        std::string(32, '1')},
       read_tensors},
      phrase_reader("siglip-phrase", std::make_shared<SiglipTokenizer>(fixture("tiny-siglip/spiece.model"))),
      phrase_reader("clip-phrase", std::make_shared<ClipTokenizer>(std::vector{vocabulary, merges}, true)),
      {"clip-tokenizer",
       {to_text(Json::parse(sample("tiny-clip/tokenizer.json")))},
       [](Bytes, File file) { tokenize(ClipTokenizer({file}, false), "the yellow bird"); }},
      {"clip-merges",
       {read_file(merges)},
       [=](Bytes, File file) {
         tokenize(ClipTokenizer({vocabulary, file}, false), "the yellow bird");
       }},
      {"siglip-config",
       {sample("tiny-siglip/config.json")},
       [](Bytes, File file) { read_siglip_config(file); }},
      clip_config_reader("clip-config", "tiny-clip/config.json", EncoderFamily::transformers_clip),
      clip_config_reader("open-clip-config", "tiny-open-clip/open_clip_config.json",
                         EncoderFamily::open_clip),
      {"clip-preprocessing", {sample("tiny-clip/preprocessor_config.json")}, [](Bytes, File file) {
         read_clip_config(file.parent_path(), {.family = EncoderFamily::transformers_clip,
                                               .config = fixture("tiny-clip/config.json"),
                                               .preprocessing = file.filename()});
       }}};
}

/// The shared file comes first, on a line of its own.
void read_lexicon(Bytes bytes, File /*file*/) {
  const std::string_view text = bytes;
  const std::size_t end = std::min(text.find('\n'), text.size());
  const Lexicon lexicon =
      parse_lexicon({{"shared.json", text.substr(0, end)}, {"bird.json", text.substr(end)}});
  static_cast<void>(lexicon.subject_called("the beak of a bird"));
}

void read_reply(Bytes bytes, File /*file*/) {
  read_complaint(bytes);
  if (const auto completion = read_completion(bytes)) read_answer(completion->answers.front());
}

void rewrite_model(Bytes bytes, File /*file*/) {
  onnx::Model model = parse_onnx(bytes);
  listed_class_names(model.graph());
  end_at_logits(model);
}

std::vector<FuzzedReader> other_readers() {
  return {
      {"lexicon",
       {R"({"lists":{"hues":["red","blue"]},"always":["photo"],"small parts":["eye"],"groups":{"photo":[)"
        R"({"name":"light","kind":"context","phrase":"{} light","values":["dim"],"rivals":["bright"]}]}})"
        "\n"
        R"({"subject":"a bird","aliases":["fowl"],"looks_like":["a bird"],"include":["photo"],"slots":[)"
        R"({"name":"beak","phrase":"a {} beak","part":"beak","colour":true,"values":["@hues","long"]}]})"},
       read_lexicon},
      {"llm-reply",
       {R"({"choices":[{"message":{"content":"[\"red wing\"]"},"finish_reason":"length"},{"message":)"
        R"({"content":[{"text":"- spots"}]}}],"usage":{"prompt_tokens":9,"completion_tokens":3}})",
        R"({"error":{"message":"no such key","param":"seed"},"detail":"x"})"},
       read_reply},
      {"llm-answer",
       {R"(<think>so</think>{"slots":[{"name":"beak","values":["long", 'short', "a \"b\" \u00e9"]}]})",
        "Sure:\n**Beak**:\n1. long beak\n- short beak\n\nWing: red, blue, and green\nspots\nbars; dots; "
        "rings"},
       [](Bytes bytes, File) {
         read_answer({bytes, bytes.size() % 2 == 0});
       }},
      {"decisions",
       {sample("run-format-1/decisions.json"),
        R"({"format":1,"decisions":[{"action":"merge","groups":[["5d0e77b1"],["e2a4906c"]],"label":"x"},)"
        R"({"action":"reject","images":["9b17f3e0"],"note":"n"},)"
        R"({"action":"move","images":["0a6d2b93"],"with":["3fa9c1d2"]}]})"},
       [](Bytes, File file) { read_decisions(file); }},
      {"classifier",
       {to_text(Json::parse(sample("run-format-1/classifier.json")))},
       [](Bytes bytes, File file) { to_text(parse_classifier(bytes, file)); }},
      {"onnx",
       {sample("models/logistic-binary.onnx"), sample("models/mlp-scaled.onnx"),
        sample("models/mlp-zipmap.onnx"), sample("models/mlp-binary.onnx"), sample("models/linear-svc.onnx")},
       rewrite_model}};
}

}  // namespace

std::vector<FuzzedReader> fuzzed_readers() {
  std::vector<FuzzedReader> all;
  for (const auto& some : {data_readers(), encoder_readers(), other_readers()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace fieldmark
