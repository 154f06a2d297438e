#include "fieldmark/data/held.hpp"

#include "fieldmark/data/image_file.hpp"

namespace fieldmark {
namespace {

VipsBandFormat format_of(HeldPicture::Sample sample) {
  if (sample == HeldPicture::Sample::uint8) return VIPS_FORMAT_UCHAR;
  return sample == HeldPicture::Sample::uint16 ? VIPS_FORMAT_USHORT : VIPS_FORMAT_FLOAT;
}

VipsInterpretation interpretation_of(const HeldPicture& picture) {
  const bool is_deep = picture.sample == HeldPicture::Sample::uint16;
  if (picture.channels < 3) return is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  return is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
}

std::string as_tiff(const HeldPicture& picture) {
  start_vips();
  const vips::VImage image(vips_image_new_from_memory(picture.bytes.data(), picture.bytes.size(),
                                                      picture.width, picture.height, picture.channels,
                                                      format_of(picture.sample)));
  const std::unique_ptr<VipsArea, void (*)(VipsArea*)> file(
      &image.copy(vips::VImage::option()->set("interpretation", interpretation_of(picture)))
           .tiffsave_buffer()
           ->area,
      vips_area_unref);
  return {static_cast<const char*>(file->data), file->length};
}

}  // namespace

std::string held_file(const HeldPicture& picture) {
  if (picture.sample == HeldPicture::Sample::file) return std::string(picture.bytes);
  if (picture.bytes.empty()) throw Error("the picture has no pixels");
  // PGM and PPM are the pixels as they are, behind a header.
  if (picture.sample != HeldPicture::Sample::uint8 || picture.channels % 2 == 0) return as_tiff(picture);
  return fmt::format("P{}\n{} {}\n255\n", picture.channels == 1 ? 5 : 6, picture.width, picture.height)
      .append(picture.bytes);
}

}  // namespace fieldmark
