find_package(PkgConfig REQUIRED)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)

add_library(fake_engine SHARED engine/engine.c $<TARGET_OBJECTS:libgpk>)
set_target_properties(fake_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(fake_engine PUBLIC . $<TARGET_PROPERTY:libgpk,INCLUDE_DIRECTORIES>)
target_link_libraries(fake_engine PRIVATE $<TARGET_PROPERTY:libgpk,LINK_LIBRARIES>)
target_link_options(fake_engine PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/engine/engine.map)

function(add_stand_in vendor library version)
    file(GLOB sources CONFIGURE_DEPENDS *.c ${vendor}/*.c)
    add_library(fake_${vendor} SHARED ${sources})
    set_target_properties(fake_${vendor} PROPERTIES OUTPUT_NAME ${library} SOVERSION ${version} C_VISIBILITY_PRESET hidden
                                                    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/fake-${vendor})
    target_link_libraries(fake_${vendor} PRIVATE fake_engine ${CMAKE_DL_LIBS})
endfunction()

add_stand_in(cuda cuda 1)
add_stand_in(hip amdhip64 7)
target_compile_definitions(fake_hip PRIVATE FAKE_HIP)
target_link_libraries(fake_hip PRIVATE PkgConfig::MSGPACK)
