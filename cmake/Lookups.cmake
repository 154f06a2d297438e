# Each lookup starts with the Debian package that satisfies it. scripts/install-packages.sh reads the names from
# these calls, so each call starts its line.
#
#   fieldmark_find(DEBIAN PACKAGE Name ...)             the arguments of find_package
#   fieldmark_find(DEBIAN PKG_CONFIG name module)       defines PkgConfig::name
#   fieldmark_find(DEBIAN LIBRARY VARIABLE name)        sets VARIABLE to the file; PROGRAM likewise
macro(fieldmark_find debian kind name)
  if("${kind}" STREQUAL "PACKAGE")
    find_package(${name} ${ARGN} QUIET)
    set(fieldmark_has ${name}_FOUND)
  elseif("${kind}" STREQUAL "PKG_CONFIG")
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(${name} QUIET IMPORTED_TARGET ${ARGN})
    endif()
    set(fieldmark_has ${name}_FOUND)
  else()
    string(TOLOWER "find_${kind}" fieldmark_command)
    cmake_language(CALL ${fieldmark_command} ${name} ${ARGN})
    set(fieldmark_has ${name})
  endif()
  if(NOT ${fieldmark_has})
    list(APPEND fieldmark_missing ${debian})
  endif()
endmacro()

# Stops, naming every package that the lookups so far have missed.
function(fieldmark_require_found)
  if(fieldmark_missing)
    list(JOIN fieldmark_missing " " packages)
    # The leading space keeps CMake from wrapping the command.
    message(FATAL_ERROR "fieldmark needs system packages that are missing. On Debian or Ubuntu, run:\n"
                        " sudo apt-get install ${packages}\n"
                        "Elsewhere install their equivalents, or use environment.yml, which needs no root.")
  endif()
endfunction()
