cmake_minimum_required(VERSION 3.25)
project(fieldmark VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(FIELDMARK_TESTS "Build the tests" ON)

include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

# A part links only parts listed above it, which keeps the data flowing one way.
fieldmark_part(base
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE TBB::tbb ${DNNL_LIBRARY} OpenMP::OpenMP_CXX OpenSSL::Crypto CURL::libcurl Boost::headers)
fieldmark_part(data PUBLIC fieldmark_base PRIVATE PkgConfig::vips PkgConfig::uchardet ${CSV_LIBRARY})
fieldmark_part(runtime PUBLIC fieldmark_base openvino::runtime)
fieldmark_part(encoder
  PUBLIC fieldmark_data
  PRIVATE fieldmark_runtime PkgConfig::sentencepiece PkgConfig::glib SQLite::SQLite3)
fieldmark_part(marks PUBLIC fieldmark_base)
fieldmark_part(subclass PUBLIC fieldmark_base PRIVATE Boost::headers)
fieldmark_part(demo PUBLIC fieldmark_data PRIVATE PkgConfig::cairo)

if(FIELDMARK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
