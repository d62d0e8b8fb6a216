# Writes country_polygons.c, the table of service/world/countries.h. The tool packs shapes with the program's own code.
add_executable(pack_countries cmake/pack_countries.c
  service/base/vector.c service/geo/box.c service/geo/grid.c service/geo/shape.c service/geo/sphere.c)
target_include_directories(pack_countries PRIVATE service)
pkg_check_modules(PACKER_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0 jansson)
target_link_libraries(pack_countries PRIVATE PkgConfig::PACKER_LIBRARIES m)
set(borders ${NPM_DIR}/countries/src/data/borders.json)
add_custom_command(OUTPUT ${generated}/country_polygons.c
  COMMAND pack_countries ${borders} ${generated}/country_polygons.c
  DEPENDS pack_countries ${borders})
