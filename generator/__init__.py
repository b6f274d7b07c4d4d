"""Tests the compiler on generated programs. docs/generator.md has the method and the commands.

grammar/   grows a well-typed program from a seed, as a `tree` that `spell` turns into source
inputs     draws its sizes and arguments
oracle/    computes what the language says that the results are
trial      compiles and runs it in one of the `setups`, and compares
shrink     makes a failing case small, and `report` writes it as a test
reach      counts the rules, passes and schedules that were used
plant      shows that all this finds the bugs in bugs.toml
"""
