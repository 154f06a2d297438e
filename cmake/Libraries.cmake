# The libraries that the parts link. This file is installed too, since a program that links the parts needs them all.
# FIELDMARK_OPENVINO is the folder of OpenVINO's wheel, which also holds TBB.
include(${CMAKE_CURRENT_LIST_DIR}/Lookups.cmake)

# A conda compiler goes with its environment's libraries, not the system's.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH fieldmark_tools)
if(EXISTS ${fieldmark_tools}/../conda-meta)
  cmake_path(GET fieldmark_tools PARENT_PATH fieldmark_environment)
  list(APPEND CMAKE_PREFIX_PATH ${fieldmark_environment})
endif()

find_package(OpenVINO CONFIG REQUIRED COMPONENTS Runtime Threading PATHS ${FIELDMARK_OPENVINO}/cmake NO_DEFAULT_PATH)
find_package(TBB CONFIG REQUIRED PATHS ${FIELDMARK_OPENVINO}/cmake NO_DEFAULT_PATH)
find_package(OpenMP REQUIRED)

fieldmark_find(pkg-config PACKAGE PkgConfig)
fieldmark_find(libboost-dev PACKAGE Boost CONFIG)
fieldmark_find(libcurl4-openssl-dev PACKAGE CURL)
fieldmark_find(libeigen3-dev PACKAGE Eigen3 3.4 CONFIG)
fieldmark_find(libfmt-dev PACKAGE fmt CONFIG)
fieldmark_find(nlohmann-json3-dev PACKAGE nlohmann_json CONFIG)
fieldmark_find(libssl-dev PACKAGE OpenSSL COMPONENTS Crypto)
fieldmark_find(zlib1g-dev PACKAGE ZLIB)
fieldmark_find(libcairo2-dev PKG_CONFIG cairo cairo)
fieldmark_find(libglib2.0-dev PKG_CONFIG glib glib-2.0)
fieldmark_find(libgdk-pixbuf-2.0-dev PKG_CONFIG pixbuf gdk-pixbuf-2.0)
fieldmark_find(libsentencepiece-dev PKG_CONFIG sentencepiece sentencepiece)
fieldmark_find(libsqlite3-dev PKG_CONFIG sqlite sqlite3)
fieldmark_find(libuchardet-dev PKG_CONFIG uchardet uchardet)
fieldmark_find(libvips-dev PKG_CONFIG vips vips-cpp)
# oneDNN's own CMake package fails without OpenCL's development files, which nothing here needs.
fieldmark_find(libdnnl-dev LIBRARY DNNL_LIBRARY dnnl)

# conda-forge ships these two with CMake packages, and Debian without.
find_package(httplib CONFIG QUIET)
if(NOT TARGET httplib::httplib)
  fieldmark_find(libcpp-httplib-dev PKG_CONFIG httplib cpp-httplib)
  if(httplib_FOUND)
    add_library(httplib::httplib ALIAS PkgConfig::httplib)
  endif()
endif()
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_DIR)
  fieldmark_find(libprotobuf-dev LIBRARY PROTOBUF_ARCHIVE libprotobuf-lite.a)
endif()
