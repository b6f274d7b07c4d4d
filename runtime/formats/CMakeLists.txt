# Formats belong to the runner, so that libgpk stays free of their libraries.
pkg_check_modules(FORMAT_LIBRARIES REQUIRED IMPORTED_TARGET libexif libgif libjpeg libpng minizip sndfile)
find_library(GPK_LIBCSV csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(gpk_formats STATIC ${sources})
target_include_directories(gpk_formats PUBLIC ..)
target_link_libraries(gpk_formats PUBLIC libgpk m PRIVATE PkgConfig::FORMAT_LIBRARIES ${GPK_LIBCSV})
