# Turns data into C tables, so that the program parses nothing at its start. Each table has a tool of its own.
pkg_check_modules(PACKER_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0 icu-i18n icu-uc jansson)

# The tool is cmake/pack_NAME.c and any other SOURCES. It is given the INPUTS, and then the path to write.
function(add_table name)
  cmake_parse_arguments(PARSE_ARGV 1 table "" "" "SOURCES;INPUTS")
  add_executable(pack_${name} cmake/pack_${name}.c ${table_SOURCES})
  target_include_directories(pack_${name} PRIVATE service)
  target_link_libraries(pack_${name} PRIVATE PkgConfig::PACKER_LIBRARIES m)
  add_custom_command(OUTPUT ${generated}/${name}_table.c
    COMMAND pack_${name} ${table_INPUTS} ${generated}/${name}_table.c
    DEPENDS pack_${name} ${table_INPUTS})
  set(tables ${tables} ${generated}/${name}_table.c PARENT_SCOPE)
endfunction()

add_table(countries INPUTS ${NPM_DIR}/countries/src/data/borders.json
  SOURCES service/base/vector.c service/geo/box.c service/geo/grid.c service/geo/hilbert.c service/geo/shape.c
    service/geo/sphere.c)
add_table(latin)
add_table(romanization)
add_table(presets INPUTS ${PRESETS_DIR}/presets.min.json ${PRESETS_DIR}/translations/en.min.json)

# These packages are easier to read in Python. Debian's own has the dateutil that the holidays need.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
find_file(ZONE_TAB zone.tab PATHS /usr/share/zoneinfo REQUIRED)

# cmake/pack_NAME.py is given the other arguments, which are files or the folders of packages, and then OUTPUT.
function(add_packed_file name output)
  list(TRANSFORM ARGN REPLACE "/$" "/sha256" OUTPUT_VARIABLE stamps)
  add_custom_command(OUTPUT ${generated}/${output}
    COMMAND ${PYTHON} -B ${CMAKE_SOURCE_DIR}/cmake/pack_${name}.py ${ARGN} ${generated}/${output}
    DEPENDS cmake/pack_${name}.py ${stamps})
  set(tables ${tables} ${generated}/${output} PARENT_SCOPE)
endfunction()

add_packed_file(holidays holidays_table.c ${PYPI_DIR}/holidays/)
add_packed_file(zones zones_table.c ${NPM_DIR}/zones/ ${ZONE_TAB})
add_packed_file(addresses addresses_table.c ${NPM_DIR}/addresses/)
add_packed_file(words package_words.txt ${NPM_DIR}/abbreviations/ ${NPM_DIR}/addresses/ ${NPM_DIR}/brands/)
