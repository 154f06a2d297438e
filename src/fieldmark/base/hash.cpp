#include "fieldmark/base/hash.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

class Digest {
 public:
  Digest() { check(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr)); }

  void add(std::string_view bytes) { check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size())); }

  std::string finish() {
    std::array<unsigned char, 32> digest{};
    check(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr));
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

 private:
  static void check(int status) {
    if (status != 1) throw Error("OpenSSL could not compute a SHA-256");
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string sha256(std::string_view bytes) {
  Digest digest;
  digest.add(bytes);
  return digest.finish();
}

std::string sha256_of_file(const Path& file) {
  constexpr std::size_t piece_size = std::size_t{8} << 20;
  const MappedFile mapped(file);
  Digest digest;
  for (std::size_t start = 0; start < mapped.bytes().size(); start += piece_size) {
    const auto piece = mapped.bytes().substr(start, piece_size);
    digest.add(piece);
    MappedFile::release(piece);
  }
  return digest.finish();
}

}  // namespace fieldmark
