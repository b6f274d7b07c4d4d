# ThreadSanitizer excludes the other sanitizers, and starts no thread after a fork, so the program is built twice.
foreach(name cpu-crew cpu-crew-watched)
    add_executable(${name} Inputs/crew.c ${PROJECT_SOURCE_DIR}/runtime/devices/cpu/crew.c
                           ${PROJECT_SOURCE_DIR}/runtime/core/error.c ${PROJECT_SOURCE_DIR}/runtime/core/threads.c)
    target_include_directories(${name} PRIVATE ../runtime/Inputs ${PROJECT_SOURCE_DIR}/runtime
                                               ${PROJECT_SOURCE_DIR}/runtime/include)
endforeach()
if(NOT GPK_SANITIZE)
    target_compile_options(cpu-crew-watched PRIVATE -fsanitize=thread)
    target_link_options(cpu-crew-watched PRIVATE -fsanitize=thread)
endif()
