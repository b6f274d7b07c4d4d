# Programs that only tests run are built into build/test/bin, each by the CMakeLists.txt of its own folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

find_program(GPK_LIT NAMES lit-22 lit)
find_program(GPK_FILECHECK NAMES FileCheck-22 FileCheck)
find_program(GPK_PYTHON python3 HINTS /usr/bin DOC "A Python with NumPy, for the tests")
find_path(GPK_CUDA_INCLUDE cuda.h HINTS /usr/local/cuda/include DOC "The folder of NVIDIA's cuda.h, if installed")
find_path(GPK_HIP_INCLUDE hip/hip_runtime_api.h HINTS /opt/rocm/include DOC "The folder of AMD's hip/, if installed")
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area ${areas})
    cmake_path(GET area PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()

add_custom_target(check COMMAND ${GPK_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR} USES_TERMINAL)

# A target cannot depend on `all`, so `check` depends on each of its parts.
function(gpk_check_after directory)
    get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
    get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
    list(REMOVE_ITEM targets check)
    foreach(target ${targets})
        add_dependencies(check ${target})
    endforeach()
    foreach(child ${children})
        gpk_check_after(${child})
    endforeach()
endfunction()
gpk_check_after(${PROJECT_SOURCE_DIR})
