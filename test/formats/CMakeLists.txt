add_executable(read_array read_array.c)
target_link_libraries(read_array PRIVATE gpk_formats)
