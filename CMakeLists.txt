cmake_minimum_required(VERSION 3.25)
project(waypost VERSION 0.3.0 LANGUAGES C)

option(WAYPOST_TESTS "Build the unit tests" OFF)
option(WAYPOST_WERROR "Treat warnings as errors" OFF)
set(WAYPOST_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize= takes them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
if(CMAKE_BUILD_TYPE MATCHES "^Rel" AND NOT WAYPOST_SANITIZE)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
  add_compile_options(-O3)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WAYPOST_WERROR})
# No fused multiply-add: a distance must round the same way on every processor.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
add_compile_definitions(_GNU_SOURCE WAYPOST_VERSION="${PROJECT_VERSION}")
if(WAYPOST_SANITIZE)
  # A sanitizer's report needs only the line numbers, and the rest is slow to make.
  add_compile_options(-O1 -g1 -fsanitize=${WAYPOST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WAYPOST_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  expat geos glib-2.0 hiredis icu-uc jansson libarchive libcurl libdeflate libisal liblz4 libmicrohttpd libpng libpq libprotobuf-c libxxhash libzstd proj snappy sqlite3 yajl yaml-0.1 zlib)
find_library(LIBCSV csv REQUIRED)
find_library(LIBZOOKEEPER zookeeper_mt REQUIRED)

set(generated ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
find_program(PROTOC_C protoc-c REQUIRED)
foreach(proto IN ITEMS pbf/osm mvt/mvt)
  cmake_path(GET proto FILENAME name)
  cmake_path(GET proto PARENT_PATH folder)
  add_custom_command(OUTPUT ${generated}/${name}.pb-c.c ${generated}/${name}.pb-c.h
    COMMAND ${PROTOC_C} --c_out=${generated} ${name}.proto
    WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/service/codec/${folder}
    DEPENDS service/codec/${proto}.proto)
endforeach()
include(cmake/embed.cmake)
include(cmake/tables.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS service/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(waypost_core STATIC ${sources} ${generated}/osm.pb-c.c ${generated}/mvt.pb-c.c ${generated}/assets.c
  ${tables})
target_include_directories(waypost_core PUBLIC service)
target_include_directories(waypost_core SYSTEM PUBLIC ${generated})
target_link_libraries(waypost_core PUBLIC PkgConfig::LIBRARIES ${LIBCSV} ${LIBZOOKEEPER} Threads::Threads m)

add_executable(waypost service/cli/main.c)
target_link_libraries(waypost PRIVATE waypost_core)

include(cmake/package.cmake)

if(WAYPOST_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  add_subdirectory(tests/faults)
endif()
