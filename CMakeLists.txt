cmake_minimum_required(VERSION 3.25)
project(fieldmark VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(FIELDMARK_TESTS "Build the tests" ON)
option(FIELDMARK_PYTHON "Build the Python module" ON)

include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

# A part links only parts listed above it, which keeps the data flowing one way.
fieldmark_part(base
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE TBB::tbb ${DNNL_LIBRARY} OpenMP::OpenMP_CXX OpenSSL::Crypto CURL::libcurl Boost::headers)
fieldmark_part(data PUBLIC fieldmark_base PRIVATE PkgConfig::vips PkgConfig::pixbuf PkgConfig::uchardet ZLIB::ZLIB)
fieldmark_part(runtime PUBLIC fieldmark_base openvino::runtime)
fieldmark_part(model PUBLIC fieldmark_data fieldmark_runtime)
include(cmake/Onnx.cmake)
fieldmark_part(explain PUBLIC fieldmark_data fieldmark_runtime)
fieldmark_part(encoder
  PUBLIC fieldmark_data
  PRIVATE fieldmark_runtime fieldmark_explain PkgConfig::sentencepiece PkgConfig::glib PkgConfig::sqlite)
fieldmark_part(llm PUBLIC fieldmark_base)
fieldmark_part(marks PUBLIC fieldmark_base)
fieldmark_part(subclass PUBLIC fieldmark_base PRIVATE Boost::headers)
fieldmark_part(demo PUBLIC fieldmark_data PRIVATE PkgConfig::cairo)
fieldmark_part(store PUBLIC fieldmark_encoder fieldmark_marks PRIVATE PkgConfig::glib)
fieldmark_part(report PUBLIC fieldmark_store)
fieldmark_part(study
  PUBLIC fieldmark_store
  PRIVATE fieldmark_model fieldmark_explain fieldmark_llm fieldmark_subclass fieldmark_demo fieldmark_report)
fieldmark_part(server PUBLIC fieldmark_study PRIVATE httplib::httplib OpenSSL::Crypto)

file(GLOB_RECURSE lexicon CONFIGURE_DEPENDS lexicon/*.json)
fieldmark_embed(marks lexicon ${lexicon})
include(cmake/Viewer.cmake)

add_library(fieldmark INTERFACE)
add_library(fieldmark::fieldmark ALIAS fieldmark)
get_property(parts GLOBAL PROPERTY FIELDMARK_PARTS)
target_link_libraries(fieldmark INTERFACE ${parts})

# The command without its main(), which the executable and the Python module share.
file(GLOB front_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER front_sources EXCLUDE REGEX "/main[.]cpp$")
add_library(fieldmark_front STATIC ${front_sources})
target_link_libraries(fieldmark_front PUBLIC fieldmark_study fieldmark_server CLI11::CLI11)
target_precompile_headers(fieldmark_front PRIVATE ${FIELDMARK_PRECOMPILED})

add_executable(fieldmark_cli src/cli/main.cpp)
target_link_libraries(fieldmark_cli PRIVATE fieldmark_front)
set_target_properties(fieldmark_cli PROPERTIES OUTPUT_NAME fieldmark)

foreach(target fieldmark_store fieldmark_study fieldmark_front)
  target_compile_definitions(${target} PRIVATE FIELDMARK_VERSION="${PROJECT_VERSION}")
endforeach()
set_property(SOURCE src/fieldmark/base/workers.cpp PROPERTY COMPILE_DEFINITIONS FIELDMARK_VERSION="${PROJECT_VERSION}")

include(cmake/Install.cmake)
if(FIELDMARK_PYTHON)
  include(cmake/Python.cmake)
endif()
if(FIELDMARK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
