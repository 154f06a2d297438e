include(cmake/Lookups.cmake)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

# Sets `variable` to the folder of a Python package. The package is not imported: OpenVINO's would send telemetry.
function(fieldmark_locate variable package)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
            "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT folder)
    message(FATAL_ERROR "fieldmark needs the Python package ${package}. Run:\n"
                        " ${Python_EXECUTABLE} -m pip install -r ${PROJECT_SOURCE_DIR}/requirements/build.txt")
  endif()
  set(${variable} ${folder} PARENT_SCOPE)
endfunction()

# pip unpacks the build's wheels in a new folder each time. Their headers are copied to the build folder, so that
# ccache knows the commands again.
fieldmark_locate(OPENVINO_WHEEL openvino)
set(FIELDMARK_OPENVINO ${PROJECT_BINARY_DIR}/openvino)
file(COPY ${OPENVINO_WHEEL}/cmake ${OPENVINO_WHEEL}/include DESTINATION ${FIELDMARK_OPENVINO})
file(CREATE_LINK ${OPENVINO_WHEEL}/libs ${FIELDMARK_OPENVINO}/libs SYMBOLIC)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS requirements/build.txt)
include(cmake/Libraries.cmake)

fieldmark_find(libcli11-dev PACKAGE CLI11 CONFIG)
fieldmark_find(protobuf-compiler PROGRAM PROTOC protoc)
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/web/bundle)
  fieldmark_find(npm PROGRAM NPM npm)
endif()
if(FIELDMARK_PYTHON)
  fieldmark_find(python3-dev PACKAGE Python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(FIELDMARK_TESTS)
  fieldmark_find(libgmock-dev PACKAGE GTest CONFIG)
endif()
fieldmark_require_found()

if(FIELDMARK_PYTHON)
  fieldmark_locate(nanobind_wheel nanobind)
  file(COPY ${nanobind_wheel} DESTINATION ${PROJECT_BINARY_DIR})
  find_package(nanobind CONFIG REQUIRED PATHS ${PROJECT_BINARY_DIR}/nanobind/cmake NO_DEFAULT_PATH)
endif()
