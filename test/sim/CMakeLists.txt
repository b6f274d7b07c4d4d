# libgpk exports only gpk.h, and these programs hand kernels of their own to the device, so they build it in.
file(GLOB sim_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/devices/sim/*.c)
add_library(sim_harness STATIC harness.c ${sim_sources} ${PROJECT_SOURCE_DIR}/runtime/devices/host.c)
target_link_libraries(sim_harness PUBLIC gpk_container ${CMAKE_DL_LIBS})

foreach(name addresses counts deadlock divergence oracle patterns races speed)
    add_executable(sim-${name} ${name}.c)
    target_link_libraries(sim-${name} PRIVATE sim_harness)
endforeach()
