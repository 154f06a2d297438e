find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

# OpenVINO and its TBB come from the makers' wheel. The package is located, not imported: importing it
# would send telemetry.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import importlib.util as u; print(u.find_spec('openvino').submodule_search_locations[0])"
  OUTPUT_VARIABLE OPENVINO_WHEEL OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(OpenVINO CONFIG REQUIRED COMPONENTS Runtime Threading PATHS ${OPENVINO_WHEEL}/cmake NO_DEFAULT_PATH)
find_package(TBB CONFIG REQUIRED PATHS ${OPENVINO_WHEEL}/cmake NO_DEFAULT_PATH)

find_package(Boost REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenMP REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(pixbuf REQUIRED IMPORTED_TARGET gdk-pixbuf-2.0)
pkg_check_modules(sentencepiece REQUIRED IMPORTED_TARGET sentencepiece)
pkg_check_modules(uchardet REQUIRED IMPORTED_TARGET uchardet)
pkg_check_modules(vips REQUIRED IMPORTED_TARGET vips-cpp)

find_library(CSV_LIBRARY csv REQUIRED)
# oneDNN's own CMake package fails without OpenCL's development files, which nothing here needs.
find_library(DNNL_LIBRARY dnnl REQUIRED)
