# The module fieldmark._core, and the two files that are written from it.
set(FIELDMARK_PACKAGE_DIR ${PROJECT_BINARY_DIR}/python/fieldmark CACHE PATH "Where the Python module is written")

file(GLOB python_sources CONFIGURE_DEPENDS src/python/*.cpp)
nanobind_add_module(fieldmark_python NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${python_sources})
target_link_libraries(fieldmark_python PRIVATE fieldmark fieldmark_front)
target_link_options(fieldmark_python PRIVATE LINKER:--exclude-libs,ALL)
target_precompile_headers(fieldmark_python PRIVATE <nanobind/nanobind.h> ${FIELDMARK_PRECOMPILED})
target_compile_definitions(fieldmark_python PRIVATE FIELDMARK_VERSION="${PROJECT_VERSION}")
set_target_properties(fieldmark_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${FIELDMARK_PACKAGE_DIR})

if(PROTOBUF_ARCHIVE)
  # Listed before SentencePiece, the shared protobuf serves the module. SentencePiece keeps its own older copy,
  # because fieldmark/_libraries.py has loaded it alone by then.
  string(REGEX REPLACE "[.]a$" ".so" protobuf_shared ${PROTOBUF_ARCHIVE})
  target_link_options(fieldmark_python PRIVATE LINKER:--push-state,--no-as-needed,${protobuf_shared},--pop-state)
  set_target_properties(fieldmark_python PROPERTIES FIELDMARK_SHARED_PROTOBUF ON)
endif()

set(scripts ${PROJECT_SOURCE_DIR}/scripts)
set(libraries_file ${FIELDMARK_PACKAGE_DIR}/_libraries.json)
set(options_file ${FIELDMARK_PACKAGE_DIR}/_options.py)
add_custom_command(
  TARGET fieldmark_python POST_BUILD
  COMMAND Python::Interpreter ${scripts}/write_libraries.py $<TARGET_FILE:fieldmark_python> ${libraries_file}
  COMMAND Python::Interpreter ${scripts}/write_option_types.py $<TARGET_FILE:fieldmark_python> ${options_file}
  BYPRODUCTS ${libraries_file} ${options_file}
  VERBATIM)
set_property(TARGET fieldmark_python PROPERTY LINK_DEPENDS
  ${scripts}/write_libraries.py ${scripts}/write_option_types.py)

# Only pip installs this component.
install(TARGETS fieldmark_python LIBRARY DESTINATION fieldmark COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${libraries_file} ${options_file} DESTINATION fieldmark COMPONENT python EXCLUDE_FROM_ALL)
