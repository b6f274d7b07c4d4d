add_executable(dump-checked dump_checked.c)
target_link_libraries(dump-checked gpkc_check)
