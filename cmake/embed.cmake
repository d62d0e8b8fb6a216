# Writes assets.c, which puts web/, api/, Leaflet and iD's presets into the binary under their file names.
find_path(LEAFLET_DIR leaflet.min.js PATHS /usr/share/javascript/leaflet REQUIRED)
file(GLOB assets CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg api/*)
list(APPEND assets ${LEAFLET_DIR}/leaflet.min.js ${LEAFLET_DIR}/leaflet.css)
set(PRESETS_DIR ${CMAKE_SOURCE_DIR}/.cache/presets CACHE PATH "Where scripts/setup.sh has put iD's presets")
if(NOT EXISTS ${PRESETS_DIR}/presets.min.json)
  message(FATAL_ERROR "iD's presets are not in ${PRESETS_DIR}: run ./run once, or bash -c '. scripts/setup.sh && fetch_presets'")
endif()
list(APPEND assets ${PRESETS_DIR}/presets.min.json ${PRESETS_DIR}/en.min.json)

set(blobs "")
set(rows "")
foreach(path IN LISTS assets)
  cmake_path(GET path FILENAME name)
  string(MAKE_C_IDENTIFIER "asset_${name}" symbol)
  string(APPEND blobs
    "__asm__(\".pushsection .rodata; ${symbol}: .incbin \\\"${path}\\\"; .byte 0; .popsection\");\n"
    "extern const char ${symbol}[] __attribute__((visibility(\"hidden\")));\n")
  string(APPEND rows "    {\"${name}\", ${symbol}},\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/assets.c
  CONTENT "#include \"base/assets.h\"\n${blobs}const WpAsset wp_assets[] = {\n${rows}    {0},\n};\n")
# Link-time optimisation cannot see the symbols in assembly, and could put them apart from their users.
set_source_files_properties(${generated}/assets.c PROPERTIES OBJECT_DEPENDS "${assets}" COMPILE_OPTIONS -fno-lto)
