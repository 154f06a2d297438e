add_library(fieldmark_settings INTERFACE)
target_include_directories(fieldmark_settings INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_compile_features(fieldmark_settings INTERFACE cxx_std_20)
target_compile_options(fieldmark_settings INTERFACE
  "$<BUILD_INTERFACE:-Wall;-Wextra;-Wno-missing-field-initializers;-fno-math-errno;-fno-semantic-interposition>")
target_compile_definitions(fieldmark_settings INTERFACE EIGEN_DONT_PARALLELIZE)

# Parsing these takes a third of the time that most files need.
set(FIELDMARK_PRECOMPILED <Eigen/Core> <fmt/format.h> <nlohmann/json.hpp> <filesystem> <mutex> <random> <span>)

# One static library from src/fieldmark/<name>/. The other arguments are those of target_link_libraries.
function(fieldmark_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/fieldmark/${name}/*.cpp)
  add_library(fieldmark_${name} STATIC ${sources})
  target_link_libraries(fieldmark_${name} PUBLIC fieldmark_settings ${ARGN})
  target_precompile_headers(fieldmark_${name} PRIVATE ${FIELDMARK_PRECOMPILED})
  set_property(GLOBAL APPEND PROPERTY FIELDMARK_PARTS fieldmark_${name})
endfunction()

# Compiles files into a part, as the function <name>_files that src/fieldmark/<part>/<name>_files.hpp declares.
function(fieldmark_embed part name)
  set(output ${PROJECT_BINARY_DIR}/generated/${name}_files.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${name}_files
            -DHEADER=fieldmark/${part}/${name}_files.hpp "-DFILES=${ARGN}" -P ${script}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
  target_sources(fieldmark_${part} PRIVATE ${output})
endfunction()
