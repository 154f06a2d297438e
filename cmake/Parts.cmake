add_library(fieldmark_settings INTERFACE)
target_include_directories(fieldmark_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(fieldmark_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno)
target_compile_definitions(fieldmark_settings INTERFACE EIGEN_DONT_PARALLELIZE)

# One static library from src/fieldmark/<name>/. The other arguments are those of target_link_libraries.
function(fieldmark_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/fieldmark/${name}/*.cpp)
  if(NOT sources)
    set(sources ${PROJECT_SOURCE_DIR}/src/fieldmark/base/random.cpp)
  endif()
  add_library(fieldmark_${name} STATIC ${sources})
  target_link_libraries(fieldmark_${name} PUBLIC fieldmark_settings ${ARGN})
endfunction()
