#include <algorithm>

#include "fieldmark/data/npy.hpp"
#include "python/binding.hpp"

namespace fieldmark {
namespace {

using Pixels = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

HeldPicture::Sample sample_of(const Pixels& pixels) {
  if (pixels.dtype() == nb::dtype<std::uint8_t>()) return HeldPicture::Sample::uint8;
  if (pixels.dtype() == nb::dtype<std::uint16_t>()) return HeldPicture::Sample::uint16;
  if (pixels.dtype() == nb::dtype<float>()) return HeldPicture::Sample::float32;
  throw nb::type_error("pixels must be uint8, uint16 or float32");
}

/// `given` is a whole file as bytes, or an array of images x height x width x channels.
void add_pictures(std::vector<HeldPicture>& pictures, nb::handle given) {
  if (nb::isinstance<nb::bytes>(given)) {
    const auto file = nb::borrow<nb::bytes>(given);
    pictures.push_back({{file.c_str(), file.size()}});
    return;
  }
  const auto pixels = nb::cast<Pixels>(given, false);
  if (pixels.ndim() != 4) throw nb::type_error("pictures must have four axes");
  const std::size_t size = pixels.nbytes() / std::max<std::size_t>(pixels.shape(0), 1);
  for (std::size_t place = 0; place < pixels.shape(0); ++place) {
    pictures.push_back({{static_cast<const char*>(pixels.data()) + place * size, size},
                        sample_of(pixels),
                        static_cast<int>(pixels.shape(1)),
                        static_cast<int>(pixels.shape(2)),
                        static_cast<int>(pixels.shape(3))});
  }
}

std::string from_str(nb::handle text) {
  const nb::object bytes = nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  return {PyBytes_AsString(bytes.ptr()), static_cast<std::size_t>(PyBytes_Size(bytes.ptr()))};
}

Table table_of(nb::handle held) {
  Table table;
  table.rows.resize(nb::cast<std::size_t>(held.attr("rows")));
  for (const auto [name, cells] : nb::cast<nb::dict>(held.attr("columns"))) {
    table.columns.push_back(from_str(name));
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      table.rows[row].push_back(from_str(nb::object(cells[row])));
  }
  return table;
}

}  // namespace

std::shared_ptr<nb::object> kept(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

DataSource data_source(nb::handle data) {
  if (!nb::hasattr(data, "pictures")) return {nb::cast<Path>(data)};
  auto held = std::make_shared<HeldData>(HeldData{.table = table_of(data), .owner = kept(nb::borrow(data))});
  for (const nb::handle pictures : data.attr("pictures")) add_pictures(held->pictures, pictures);
  return {nb::cast<std::string>(data.attr("name")), std::move(held)};
}

SharedMatrix borrowed(nb::handle array, std::string_view name) {
  const auto values = nb::cast<nb::ndarray<const float, nb::c_contig, nb::device::cpu>>(array, false);
  if (values.ndim() == 0 || values.size() == 0) throw UsageError("{} is empty", name);
  SharedMatrix matrix({kept(nb::borrow(array)), values.data()}, static_cast<Eigen::Index>(values.shape(0)),
                      static_cast<Eigen::Index>(values.size() / values.shape(0)));
  try {
    const nb::gil_scoped_release release;
    check_finite(matrix);
  } catch (const Error& failure) {
    throw UsageError("cannot use {}: {}", name, failure.what());
  }
  return matrix;
}

nb::object to_array(Matrix&& matrix, const std::vector<std::int64_t>& shape) {
  std::vector<std::size_t> sizes(shape.begin(), shape.end());
  if (sizes.empty())
    sizes = {static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.cols())};
  float* const values = matrix.data();
  const nb::capsule owner(new Matrix(std::move(matrix)),
                          [](void* owned) noexcept { delete static_cast<Matrix*>(owned); });
  return nb::ndarray<nb::numpy, float>(values, sizes.size(), sizes.data(), owner).cast();
}

nb::object to_str(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

nb::dict to_columns(const Table& table) {
  nb::dict columns;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    nb::list cells;
    for (const auto& row : table.rows) cells.append(to_str(row[column]));
    std::string name = table.columns[column];
    while (columns.contains(to_str(name))) name += '_';
    columns[to_str(name)] = cells;
  }
  return columns;
}

}  // namespace fieldmark
