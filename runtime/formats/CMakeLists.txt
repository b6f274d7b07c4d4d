# Formats belong to the runner, so that libgpk stays free of their libraries.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gpk_formats STATIC ${sources})
target_include_directories(gpk_formats PUBLIC ..)
target_link_libraries(gpk_formats PUBLIC libgpk m)
