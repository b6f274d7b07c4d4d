add_executable(dump-syntax dump_syntax.c)
target_link_libraries(dump-syntax gpkc_syntax)
