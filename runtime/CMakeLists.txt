find_package(PkgConfig REQUIRED)
pkg_check_modules(CONTAINER_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL jansson libxxhash)

# The reader and writer of .gpkm files, with the errors and types that they use. gpkc links this too.
file(GLOB container_sources CONFIGURE_DEPENDS core/container*.c core/error.c core/text.c core/type.c)
add_library(gpk_container STATIC ${container_sources})
set_target_properties(gpk_container PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gpk_container PUBLIC . include)
target_link_libraries(gpk_container PRIVATE PkgConfig::CONTAINER_LIBRARIES)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS core/*.c devices/*.c split/*.c)
add_library(libgpk SHARED ${library_sources})
set_target_properties(libgpk PROPERTIES OUTPUT_NAME gpk VERSION ${PROJECT_VERSION} SOVERSION 0
                                        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libgpk.map)
target_include_directories(libgpk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(libgpk PRIVATE PkgConfig::CONTAINER_LIBRARIES ${CMAKE_DL_LIBS} m)
target_link_options(libgpk PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libgpk.map)

add_subdirectory(formats)
add_subdirectory(runner)
