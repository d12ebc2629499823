# What an installation holds, and the .deb that CPack makes of it. It runs from any prefix. bundle.sh adds the rest
# of the tarball.
set(documents share/doc/millrace)

set_target_properties(millrace PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/millrace")
install(TARGETS millrace DESTINATION bin)
file(REAL_PATH "${DUCKDB_LIBRARY}" duckdb)
install(FILES "${duckdb}" DESTINATION lib/millrace)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/millrace" DESTINATION share)

install(FILES millrace.desktop DESTINATION share/applications)
install(FILES "${PROJECT_SOURCE_DIR}/resources/icons/millrace.svg" DESTINATION share/icons/hicolor/scalable/apps)
install(FILES millrace.1 DESTINATION share/man/man1)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION "${documents}")
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/LICENSE" copyright DESTINATION "${documents}")

# The notices of what the package carries of others: DuckDB, the icons, and the libraries that are only headers.
install(DIRECTORY "${MILLRACE_DEPS}/licences" DESTINATION "${documents}")
set(header_libraries CLI11 fast_float RapidJSON)
set(their_packages libcli11-dev libfast-float-dev rapidjson-dev)
foreach(library package IN ZIP_LISTS header_libraries their_packages)
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${documents}/licences" RENAME "${library}.txt" OPTIONAL)
endforeach()

add_executable(millrace_launcher launcher.cpp)
target_link_options(millrace_launcher PRIVATE -static -fno-sanitize=all)
target_compile_options(millrace_launcher PRIVATE -fno-sanitize=all)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME millrace)
set(CPACK_PACKAGE_CONTACT "The Millrace project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Power Query dataflows on your own machine")
set(CPACK_PACKAGE_DESCRIPTION
  "Millrace builds M queries by point and click, refreshes them in parallel into\nDelta tables, and shows each refresh on a timeline.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What Qt loads by name, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libqt6sql6-sqlite, qt6-qpa-plugins, fonts-inter, fonts-jetbrains-mono")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, poppler-utils, xdg-utils")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gnome-keyring, qt6-wayland, tdsodbc")
include(CPack)
