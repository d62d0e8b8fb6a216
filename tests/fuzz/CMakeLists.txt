set(targets pbf parquet thrift index lexicon buffer where multipart query table url export assembler hours search geojson osm_xml polyline workbook log lake roads)
list(TRANSFORM targets APPEND .c OUTPUT_VARIABLE target_sources)
add_library(fuzz_targets OBJECT ${target_sources} import.c sample.c server.c support.c targets.c)
target_link_libraries(fuzz_targets PUBLIC waypost_core)
target_compile_definitions(fuzz_targets PUBLIC
  STORED_FOLDER="${CMAKE_SOURCE_DIR}/tests/e2e/stored/format-1"
  REGRESSIONS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/regressions")

add_executable(replay replay.c)
target_link_libraries(replay PRIVATE fuzz_targets)
foreach(target IN LISTS targets)
  add_test(NAME replay_${target} COMMAND replay ${target})
  # Some regression inputs used to take for ever, or far more memory than their size warrants.
  set_tests_properties(replay_${target} PROPERTIES TIMEOUT 300 ENVIRONMENT ASAN_OPTIONS=max_allocation_size_mb=256)
endforeach()

# Only Clang has libFuzzer: -DWAYPOST_SANITIZE=fuzzer-no-link,...
if(WAYPOST_SANITIZE MATCHES fuzzer)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
