# Every build of the tests compiles the targets. Only Clang can link them, with -DWAYPOST_SANITIZE=fuzzer-no-link,...
add_library(fuzz_targets OBJECT targets.c)
target_link_libraries(fuzz_targets PUBLIC waypost_core)
if(WAYPOST_SANITIZE MATCHES fuzzer)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
