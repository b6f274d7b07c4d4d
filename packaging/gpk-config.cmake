# find_package(gpk) gives the library gpk::gpk, the compiler gpk::gpkc, and this function.
include("${CMAKE_CURRENT_LIST_DIR}/gpk-targets.cmake")

# gpk_add_library(TARGET FILE.gpk [OPTIONS OPTION...])
#
# Makes a target to link to, which brings FILE.h, libFILE.so and libgpk. It is built again when the file, any of its
# imports or gpkc changes. The options are gpkc's, and their paths start from the current source folder.
function(gpk_add_library target source)
    cmake_parse_arguments(PARSE_ARGV 2 GIVEN "" "" OPTIONS)
    if(GIVEN_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "gpk_add_library takes one file and then OPTIONS, not: ${GIVEN_UNPARSED_ARGUMENTS}")
    endif()
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME_WLE)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/gpk-${target}")
    file(MAKE_DIRECTORY "${folder}")

    add_custom_command(
        OUTPUT "${folder}/lib${name}.so" "${folder}/${name}.h"
        COMMAND gpk::gpkc "${source}" --emit library -o "${folder}" --depfile "${folder}/${name}.d" ${GIVEN_OPTIONS}
        DEPENDS "${source}" gpk::gpkc
        DEPFILE "${folder}/${name}.d"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM)
    add_custom_target(gpk-${target} DEPENDS "${folder}/lib${name}.so")

    add_library(${target} SHARED IMPORTED GLOBAL)
    add_dependencies(${target} gpk-${target})
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${folder}/lib${name}.so" IMPORTED_SONAME "lib${name}.so")
    target_include_directories(${target} INTERFACE "${folder}")
    target_link_libraries(${target} INTERFACE gpk::gpk)
endfunction()
