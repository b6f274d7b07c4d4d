file(GLOB fake_sources CONFIGURE_DEPENDS fake_cuda/*.c)
add_library(fake_cuda SHARED ${fake_sources})
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET hidden
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/fake-cuda)
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(fake_cuda PRIVATE ${CMAKE_DL_LIBS})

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

foreach(name calls format handles retry threads wrap)
    add_executable(runtime-${name} Inputs/${name}.c)
    target_link_libraries(runtime-${name} libgpk ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(runtime-handles PRIVATE DECOY_PATH="$<TARGET_FILE:runtime_decoy>")
