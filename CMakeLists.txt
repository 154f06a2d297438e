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
fieldmark_part(data PUBLIC fieldmark_base PRIVATE PkgConfig::vips PkgConfig::pixbuf PkgConfig::uchardet ${CSV_LIBRARY} ZLIB::ZLIB)
fieldmark_part(runtime PUBLIC fieldmark_base openvino::runtime)
fieldmark_part(model PUBLIC fieldmark_data fieldmark_runtime)
include(cmake/Onnx.cmake)
fieldmark_part(explain PUBLIC fieldmark_data fieldmark_runtime)
fieldmark_part(encoder
  PUBLIC fieldmark_data
  PRIVATE fieldmark_runtime fieldmark_explain PkgConfig::sentencepiece PkgConfig::glib SQLite::SQLite3)
fieldmark_part(llm PUBLIC fieldmark_base)
fieldmark_part(marks PUBLIC fieldmark_base)
fieldmark_part(subclass PUBLIC fieldmark_base PRIVATE Boost::headers)
fieldmark_part(demo PUBLIC fieldmark_data PRIVATE PkgConfig::cairo)
fieldmark_part(store PUBLIC fieldmark_encoder fieldmark_marks PRIVATE PkgConfig::glib)
fieldmark_part(report PUBLIC fieldmark_store)
fieldmark_part(study
  PUBLIC fieldmark_store
  PRIVATE fieldmark_model fieldmark_explain fieldmark_llm fieldmark_subclass fieldmark_demo fieldmark_report)
fieldmark_part(server PUBLIC fieldmark_study PRIVATE PkgConfig::httplib OpenSSL::Crypto)

file(GLOB_RECURSE lexicon CONFIGURE_DEPENDS lexicon/*.json)
fieldmark_embed(marks lexicon ${lexicon})

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS web/src/*)
set(viewer ${PROJECT_BINARY_DIR}/generated/viewer.js ${PROJECT_BINARY_DIR}/generated/viewer.css)
set(live ${PROJECT_BINARY_DIR}/generated/live.js ${PROJECT_BINARY_DIR}/generated/live.css)
add_custom_command(
  OUTPUT ${viewer} ${live}
  COMMAND node_modules/.bin/esbuild viewer=src/main.tsx live=src/live/main.tsx --bundle --minify --log-level=warning
          --loader:.woff2=dataurl --outdir=${PROJECT_BINARY_DIR}/generated
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web
  DEPENDS ${viewer_sources} web/package-lock.json)
fieldmark_embed(report viewer ${viewer})
fieldmark_embed(server live ${live})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(fieldmark_cli ${cli_sources})
target_link_libraries(fieldmark_cli PRIVATE fieldmark_study fieldmark_server CLI11::CLI11)
target_precompile_headers(fieldmark_cli PRIVATE ${FIELDMARK_PRECOMPILED})
set_target_properties(fieldmark_cli PROPERTIES OUTPUT_NAME fieldmark INSTALL_RPATH ${OPENVINO_WHEEL}/libs)
foreach(target fieldmark_store fieldmark_study fieldmark_cli)
  target_compile_definitions(${target} PRIVATE FIELDMARK_VERSION="${PROJECT_VERSION}")
endforeach()
install(TARGETS fieldmark_cli)

if(FIELDMARK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
