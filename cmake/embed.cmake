# Writes assets.c, which puts web/, api/, Leaflet and the npm packages into the binary under their file names.
find_path(LEAFLET_DIR leaflet.min.js PATHS /usr/share/javascript/leaflet REQUIRED)
file(GLOB assets CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg api/*)
list(APPEND assets ${LEAFLET_DIR}/leaflet.min.js ${LEAFLET_DIR}/leaflet.css)
set(NPM_DIR ${CMAKE_SOURCE_DIR}/.cache/npm CACHE PATH "Where scripts/setup.sh has put the npm packages")
set(PYPI_DIR ${NPM_DIR}/../pypi CACHE PATH "Where it has put the packages from PyPI")
set(packages presets icons renderer countries abbreviations addresses zones brands)
list(TRANSFORM packages PREPEND ${NPM_DIR}/)
foreach(package IN LISTS packages ITEMS ${PYPI_DIR}/holidays)
  if(NOT EXISTS ${package}/sha256)
    message(FATAL_ERROR "${package} is missing: run ./run once, or bash -c '. scripts/setup.sh && fetch_embedded_packages'")
  endif()
endforeach()
list(APPEND assets ${NPM_DIR}/renderer/dist/protomaps-leaflet.js)
# The presets name their icons with the prefix of their set.
file(GLOB icons RELATIVE ${NPM_DIR}/icons/icons ${NPM_DIR}/icons/icons/*.svg)
foreach(icon IN LISTS icons)
  configure_file(${NPM_DIR}/icons/icons/${icon} ${generated}/icons/maki-${icon} COPYONLY)
  list(APPEND assets ${generated}/icons/maki-${icon})
endforeach()
set(PRESETS_DIR ${NPM_DIR}/presets/dist)
# The translations take 14 MB, and few are ever used, so they are embedded as a zip.
if(${PRESETS_DIR}/presets.min.json IS_NEWER_THAN ${generated}/translations.zip)
  file(GLOB translations RELATIVE ${PRESETS_DIR}/translations ${PRESETS_DIR}/translations/*.min.json)
  execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${generated}/translations.zip --format=zip --mtime=2000-01-01 ${translations}
    WORKING_DIRECTORY ${PRESETS_DIR}/translations COMMAND_ERROR_IS_FATAL ANY)
endif()
list(APPEND assets ${PRESETS_DIR}/presets.min.json ${generated}/translations.zip)
# cmake/tables.cmake makes the second of these.
list(APPEND assets ${CMAKE_SOURCE_DIR}/service/search/words/vocabulary.txt ${generated}/package_words.txt)
list(APPEND assets ${CMAKE_SOURCE_DIR}/service/ingest/parquet/category_tags.txt
  ${CMAKE_SOURCE_DIR}/service/export/iceberg/iceberg_schemas.json)

set(blobs "")
set(rows "")
foreach(path IN LISTS assets)
  cmake_path(GET path FILENAME name)
  string(MAKE_C_IDENTIFIER "asset_${name}" symbol)
  string(APPEND blobs
    "__asm__(\".pushsection .rodata; ${symbol}: .incbin \\\"${path}\\\"; ${symbol}_end: .byte 0; .popsection\");\n"
    "extern __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
  string(APPEND rows "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/assets.c
  CONTENT "#include \"base/assets.h\"\n${blobs}const WpAsset wp_assets[] = {\n${rows}    {0},\n};\n")
# Link-time optimisation cannot see the symbols in assembly, and could put them apart from their users.
set_source_files_properties(${generated}/assets.c PROPERTIES OBJECT_DEPENDS "${assets}" COMPILE_OPTIONS -fno-lto)
