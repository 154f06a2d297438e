#pragma once

#include <string>

#include "fieldmark/encoder/encoder.hpp"

namespace fieldmark {

// An encoder without files is known by its answers to a few fixed images and phrases.

/// The identity of such an encoder. `stated` is what its owner says decides its vectors. Without that it is
/// not `lasting`, since two models may agree on any probes and differ elsewhere. The digest holds the answers
/// to the last bit, and the fingerprint holds them loosely enough for another machine.
EncoderIdentity probe_identity(const Encoder& encoder, std::string name, const std::string& stated);

/// Whether `encoder`, whose identity is `present`, is the model that was `recorded`. Where that was an
/// object, a stored encoder is probed too, and may stand in for it.
bool is_same_model(const EncoderIdentity& recorded, const Encoder& encoder, const EncoderIdentity& present);

}  // namespace fieldmark
