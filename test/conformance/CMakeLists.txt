add_executable(conformance-arrays Inputs/arrays.c)
target_link_libraries(conformance-arrays libgpk)
target_include_directories(conformance-arrays PRIVATE ../runtime/Inputs)
