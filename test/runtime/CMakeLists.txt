add_subdirectory(fake_gpu)

foreach(name program decoy)
    add_library(runtime_${name} MODULE Inputs/${name}.c)
    set_target_properties(runtime_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_include_directories(runtime_${name} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
endforeach()

add_executable(make-module Inputs/make_module.c)
target_link_libraries(make-module gpk_container)
target_compile_definitions(make-module PRIVATE PROGRAM_PATH="$<TARGET_FILE:runtime_program>")

add_executable(runtime-container Inputs/container.c)
target_link_libraries(runtime-container gpk_container)

add_executable(hip-misuse Inputs/hip_misuse.c)
target_link_libraries(hip-misuse fake_hip)
target_include_directories(hip-misuse PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

foreach(name calls format handles interrupt retry threads wrap)
    add_executable(runtime-${name} Inputs/${name}.c)
    target_link_libraries(runtime-${name} libgpk ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(runtime-handles PRIVATE DECOY_PATH="$<TARGET_FILE:runtime_decoy>")

# The allocator runs before a sanitizer is ready, and so must not be instrumented.
add_executable(runtime-starve Inputs/starve.c Inputs/scarcity.c)
target_link_libraries(runtime-starve libgpk ${CMAKE_DL_LIBS})
set_source_files_properties(Inputs/scarcity.c PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-fno-builtin"
                                                         COMPILE_DEFINITIONS $<$<BOOL:${GPK_SANITIZE}>:UNDER_SANITIZER>)
