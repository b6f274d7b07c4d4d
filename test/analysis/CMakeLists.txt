add_executable(prove-random prove_random.c)
target_link_libraries(prove-random gpkc_analysis)
