find_package(GTest CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(GoogleTest)

# One test program from tests/<part>/. The other arguments are further libraries to link.
function(fieldmark_tests part)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_executable(${part}_tests ${sources})
  target_include_directories(${part}_tests PRIVATE .)
  target_compile_definitions(${part}_tests PRIVATE FIELDMARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # The code under test is optimised; the assertions around it compile twice as fast when they are not.
  target_compile_options(${part}_tests PRIVATE -O0)
  target_link_libraries(${part}_tests PRIVATE fieldmark_${part} GTest::gmock_main ${ARGN})
  gtest_discover_tests(${part}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

fieldmark_tests(base)
fieldmark_tests(data PkgConfig::vips)
fieldmark_tests(runtime PkgConfig::httplib)
fieldmark_tests(encoder fieldmark_runtime)
fieldmark_tests(marks)
fieldmark_tests(subclass)
fieldmark_tests(demo)
