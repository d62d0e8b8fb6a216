# `cmake --install`, and a Debian package from `cpack`.
include(GNUInstallDirs)
install(TARGETS waypost)
install(FILES packaging/waypost.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/waypost.service DESTINATION lib/systemd/system)
install(FILES api/hive.sql api/openapi.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/waypost)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
# Leaflet is built into the program, and its licence asks that its notice goes along.
install(FILES /usr/share/doc/libjs-leaflet/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.leaflet OPTIONAL)
# The same holds for the npm packages.
install(FILES ${NPM_DIR}/renderer/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.protomaps-leaflet)
install(FILES ${NPM_DIR}/presets/LICENSE.md DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.id-tagging-schema)
install(FILES ${NPM_DIR}/countries/LICENSE.md DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.country-coder)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Waypost contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "nearest-place API and map from an OpenStreetMap extract")
set(CPACK_PACKAGE_DESCRIPTION
  "Waypost turns an OpenStreetMap extract, or any file of places, into GeoParquet,\nan HTTP API and a map.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION web)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS gdal-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/postinst ${PROJECT_SOURCE_DIR}/packaging/prerm)
include(CPack)
