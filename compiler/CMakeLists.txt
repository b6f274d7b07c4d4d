# One library for each stage, in pipeline order. A stage includes only the ones before it.
function(gpk_stage name)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/*.c)
    add_library(gpkc_${name} STATIC ${sources})
    target_include_directories(gpkc_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(gpkc_${name} PUBLIC ${ARGN})
endfunction()

gpk_stage(support m)

gpk_stage(syntax gpkc_support)
find_package(BISON 3.8 REQUIRED)
find_program(RE2C re2c REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/syntax)
bison_target(grammar syntax/grammar.y ${generated}/syntax/grammar.c
    DEFINES_FILE ${generated}/syntax/grammar.h COMPILE_FLAGS "-Wall -Werror")
add_custom_command(OUTPUT ${generated}/syntax/lexer.c DEPENDS syntax/lexer.re
    COMMAND ${RE2C} -W -Werror ${CMAKE_CURRENT_SOURCE_DIR}/syntax/lexer.re -o ${generated}/syntax/lexer.c)
target_sources(gpkc_syntax PRIVATE ${BISON_grammar_OUTPUTS} ${generated}/syntax/lexer.c)
target_include_directories(gpkc_syntax PRIVATE ${generated})


gpk_stage(ir gpkc_support)
