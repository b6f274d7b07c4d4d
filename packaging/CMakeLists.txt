# What is installed, and where. The parts find each other by relative paths, so the tree can be moved. In a wheel, the
# whole tree lies inside the Python package.
if(SKBUILD)
    set(CMAKE_INSTALL_LIBDIR lib)
    set(GPK_INSTALL_PYTHONDIR .)
else()
    set(GPK_INSTALL_PYTHONDIR lib/python3/dist-packages/gpk CACHE STRING "The folder of the Python package")
endif()
include(GNUInstallDirs)

# Both folders are under the prefix.
function(gpk_path_between variable from to)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
    set(${variable} ${path} PARENT_SCOPE)
endfunction()

function(gpk_find_libgpk_from target folder)
    gpk_path_between(path ${folder} ${CMAKE_INSTALL_LIBDIR})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${path})
endfunction()

# ---- The programs, the library and the manual ----

gpk_find_libgpk_from(gpk ${CMAKE_INSTALL_BINDIR})
set_target_properties(gpkc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # LLVM may be anywhere
set_target_properties(libgpk PROPERTIES EXPORT_NAME gpk)
install(TARGETS gpk)
install(TARGETS gpkc libgpk EXPORT gpk-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../runtime/include/gpk.h TYPE INCLUDE)
install(FILES ../README.md TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC)

# ---- For CMake and pkg-config ----

include(CMakePackageConfigHelpers)
write_basic_package_version_file(gpk-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT gpk-targets NAMESPACE gpk:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gpk)
install(FILES gpk-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/gpk-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gpk)

gpk_path_between(include_from_lib ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_INCLUDEDIR})
gpk_path_between(bin_from_lib ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_BINDIR})
configure_file(gpk.pc.in gpk.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpk.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# ---- Python ----

if(TARGET gpk_python)
    gpk_find_libgpk_from(gpk_python ${GPK_INSTALL_PYTHONDIR})
    install(TARGETS gpk_python DESTINATION ${GPK_INSTALL_PYTHONDIR})
    install(DIRECTORY ../python/gpk/ DESTINATION ${GPK_INSTALL_PYTHONDIR} PATTERN __pycache__ EXCLUDE)
endif()
if(TARGET gpk_python AND NOT SKBUILD)
    gpk_path_between(path ${GPK_INSTALL_PYTHONDIR}/bin ${CMAKE_INSTALL_BINDIR}/gpk)
    file(CREATE_LINK ${path} ${CMAKE_CURRENT_BINARY_DIR}/runner SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/runner DESTINATION ${GPK_INSTALL_PYTHONDIR}/bin RENAME gpk)
endif()

# ---- A wheel carries its libraries, where dpkg can give their notices ----

find_program(GPK_DPKG_QUERY dpkg-query)
if(SKBUILD AND GPK_DPKG_QUERY)
    find_program(GPK_PATCHELF patchelf REQUIRED)
    configure_file(carry.cmake.in carry.cmake @ONLY)
    install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/carry.cmake)
elseif(SKBUILD)
    message(WARNING "Without dpkg, the wheel uses this system's LLVM and other libraries instead of carrying them")
endif()

# ---- The Debian package ----

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gpk project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "data-parallel array language for GPUs and CPUs")
set(CPACK_PACKAGE_DESCRIPTION "The compiler gpkc, the runner gpk, libgpk with its header, and the Python package.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_DEPENDS lld-22)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3 (>= 3.11), python3-numpy")
include(CPack)
