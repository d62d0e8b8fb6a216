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
  SOURCES service/base/vector.c service/geo/box.c service/geo/grid.c service/geo/shape.c service/geo/sphere.c)
add_table(latin)
add_table(presets INPUTS ${PRESETS_DIR}/presets.min.json ${PRESETS_DIR}/translations/en.min.json)
