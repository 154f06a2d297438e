#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/data/table.hpp"

namespace fieldmark {

/// A picture in the caller's memory: pixels row by row with their channels together, or a whole image file.
struct HeldPicture {
  enum class Sample : std::uint8_t { file, uint8, uint16, float32 };

  std::string_view bytes;
  Sample sample = Sample::file;
  int height = 0;
  int width = 0;
  int channels = 0;  ///< Grey or RGB, and one more for transparency.
};

/// A whole image file that loses nothing of the picture.
std::string held_file(const HeldPicture& picture);

/// DATA that is in no file.
struct HeldData {
  Table table;  ///< As a CSV file would hold it, but no row is passed over.
  /// One for each row of the table, or none. With them, no column is taken for paths.
  std::vector<HeldPicture> pictures;
  std::shared_ptr<const void> owner;  ///< Keeps the pictures' bytes alive.
};

/// Where DATA is.
struct DataSource {
  Path path;  ///< For held data, what messages call it; its own paths start from the working folder.
  std::shared_ptr<const HeldData> held;
};

}  // namespace fieldmark
