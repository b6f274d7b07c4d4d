add_executable(kill-at Inputs/kill_at.c)
