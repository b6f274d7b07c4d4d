cmake_minimum_required(VERSION 3.25)
project(gpk VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

option(GPK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(GPK_FUZZ "Build fuzz/ with libFuzzer, under the sanitizers; needs Clang" OFF)
if(GPK_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()
if(GPK_SANITIZE OR GPK_FUZZ)
    add_compile_options(-O1 -g1) # enough for a report's lines, and much quicker to build
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror=switch -Werror=implicit-function-declaration
                    -Werror=incompatible-pointer-types)
add_compile_definitions(_GNU_SOURCE GPK_VERSION="${PROJECT_VERSION}")

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(python)
add_subdirectory(packaging)

option(GPK_TESTS "Build what the tests need" ON)
if(GPK_TESTS)
    add_subdirectory(fuzz)
    add_subdirectory(test)
endif()
