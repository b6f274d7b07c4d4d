# One library for each stage, in pipeline order. A stage includes only the ones before it.
function(gpk_stage name)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/*.c)
    add_library(gpkc_${name} STATIC ${sources})
    target_include_directories(gpkc_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(gpkc_${name} PUBLIC ${ARGN})
endfunction()

gpk_stage(support m)
