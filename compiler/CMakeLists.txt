# One library for each stage, in pipeline order. A stage includes only the ones before it.
function(gpk_stage name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/*.c)
    add_library(gpkc_${name} STATIC ${sources})
    target_include_directories(gpkc_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(gpkc_${name} PUBLIC ${ARGN})
endfunction()

# Builds files into a stage: see support/embed.h.
function(gpk_embed stage name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.c)
    add_custom_command(OUTPUT ${output} DEPENDS support/embed.cmake ${ARGN} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DPATHS=${ARGN}" -DOUTPUT=${output} -P support/embed.cmake
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    target_sources(gpkc_${stage} PRIVATE ${output})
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
target_include_directories(gpkc_syntax PUBLIC ${generated})

gpk_stage(ir gpkc_support)

gpk_stage(check gpkc_syntax gpkc_ir)
file(GLOB library_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.gpk)
gpk_embed(check library ${library_files})

gpk_stage(tools gpkc_check) # for `gpk fmt` and `gpk doc`

gpk_stage(analysis gpkc_ir)
gpk_stage(passes gpkc_analysis)
gpk_stage(schedule gpkc_passes)
target_include_directories(gpkc_schedule PRIVATE ${PROJECT_SOURCE_DIR}/runtime) # for core/cards.h and tensor_abi.h

gpk_stage(split gpkc_schedule)
target_include_directories(gpkc_split PUBLIC ${PROJECT_SOURCE_DIR}/runtime) # for core/plan.h

# LLVM's own CMake package would ask for a C++ compiler and a dozen libraries that only its static build needs.
find_program(GPK_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${GPK_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(GPK_LLVM NAMES LLVM-22 LLVM HINTS ${llvm}/lib REQUIRED)
find_program(GPK_LINKER NAMES ld.lld-22 ld.lld HINTS ${llvm}/bin REQUIRED)
file(REAL_PATH ${GPK_LLVM} llvm_library) # not the link to it, which an installed gpkc could not count on
gpk_stage(codegen gpkc_schedule gpk_container ${llvm_library})
target_include_directories(gpkc_codegen SYSTEM PRIVATE ${llvm}/include)
target_compile_definitions(gpkc_codegen PRIVATE GPK_LINKER="${GPK_LINKER}"
                                                GPK_RUNTIME_SONAME="$<TARGET_SONAME_FILE_NAME:libgpk>")

gpk_stage(page gpkc_schedule gpkc_syntax)
gpk_embed(page page page/style.css page/script.js)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_executable(gpkc ${driver_sources})
target_link_libraries(gpkc PRIVATE gpkc_codegen gpkc_split gpkc_page gpkc_check PkgConfig::XXHASH Threads::Threads)
