#pragma once

#include <httplib.h>

#include <optional>
#include <string>

namespace fieldmark {

/// Why a request is turned away.
struct Refusal {
  int status = 0;
  std::string reason;
};

/// 128 bits from the system's secure source, in hexadecimal.
std::string make_token();

/// Judges a request by its head, before any of its body is read.
std::optional<Refusal> refusal_of(const httplib::Request& request, const std::string& token);

/// What every answer carries, so that a page loads only what the server gives and passes its address to no
/// one.
httplib::Headers guarding_headers();

}  // namespace fieldmark
