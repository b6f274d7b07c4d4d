add_executable(every-float every_float.c)
target_compile_options(every-float PRIVATE -O3 -march=native -fno-trapping-math)
target_link_libraries(every-float PRIVATE libgpk m)
