pkg_check_modules(RUNNER_LIBRARIES REQUIRED IMPORTED_TARGET jansson libxxhash)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(gpk ${sources})
target_link_libraries(gpk PRIVATE gpk_formats gpkc_tools PkgConfig::RUNNER_LIBRARIES Threads::Threads)
