# What `cmake --install` gives: the command, and the library as the CMake package fieldmark.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set_target_properties(fieldmark_cli PROPERTIES INSTALL_RPATH ${OPENVINO_WHEEL}/libs)
install(TARGETS fieldmark_cli)

get_property(parts GLOBAL PROPERTY FIELDMARK_PARTS)
install(TARGETS fieldmark fieldmark_settings ${parts} EXPORT fieldmark INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/fieldmark ${onnx_folder}/fieldmark TYPE INCLUDE FILES_MATCHING PATTERN *.hpp PATTERN *.h)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fieldmark)
set(config ${PROJECT_BINARY_DIR}/generated/fieldmarkConfig)
configure_file(cmake/fieldmarkConfig.cmake.in ${config}.cmake @ONLY)
write_basic_package_version_file(${config}Version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT fieldmark NAMESPACE fieldmark:: FILE fieldmarkTargets.cmake DESTINATION ${config_folder})
install(FILES ${config}.cmake ${config}Version.cmake cmake/Libraries.cmake cmake/Lookups.cmake
        DESTINATION ${config_folder})
