add_executable(split-teams Inputs/teams.c)
target_link_libraries(split-teams libgpk)
