# Compiled here only for the warnings and the linter. The test builds its own copy, without sanitizers.
add_library(fail_nth OBJECT fail_nth.c)
