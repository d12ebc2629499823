# A layer of the runtime, which is a folder. It links the layer beneath it, and the libraries that it alone uses.
function(millrace_runtime_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ABOVE" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp" "${name}/*.h")
  add_library(millrace_${name} STATIC ${sources})
  target_link_libraries(millrace_${name} PUBLIC ${arg_ABOVE} Threads::Threads PRIVATE ${arg_USES})
  target_precompile_headers(millrace_${name} PRIVATE
    <algorithm> <chrono> <cmath> <functional> <memory> <mutex> <optional> <span> <stop_token> <unordered_map> <variant>
    <vector> <QDateTime> <QDir> <QHash> <QJsonArray> <QJsonObject> <QString> <QStringList>)
endfunction()

millrace_runtime_layer(platform ABOVE millrace_model USES PkgConfig::LIBSECRET)
millrace_runtime_layer(values ABOVE millrace_platform USES FastFloat::fast_float ICU::uc ICU::i18n)
millrace_runtime_layer(query ABOVE millrace_values USES DuckDB::DuckDB FastFloat::fast_float ZLIB::ZLIB)
millrace_runtime_layer(connectors ABOVE millrace_query
  USES CURL::libcurl EXPAT::EXPAT FastFloat::fast_float libzip::zip Qt6::Network Qt6::Xml RapidJSON::Headers Snappy::snappy
       SQLite::SQLite3 ZLIB::ZLIB PkgConfig::DECODERS PkgConfig::GSF PkgConfig::LIBCRYPTO PkgConfig::LIBPQ PkgConfig::MARIADB
       PkgConfig::ODBC "${ROARING_LIBRARY}")
millrace_runtime_layer(languages ABOVE millrace_connectors USES Gumbo::Gumbo Qt6::Network ZLIB::ZLIB PkgConfig::ENCODINGS)
millrace_runtime_layer(load ABOVE millrace_languages
  USES Qt6::Sql spdlog::spdlog SQLite::SQLite3 ZLIB::ZLIB PkgConfig::LIBCRYPTO)

set_source_files_properties(load/partitions/selection.cpp load/refresh/changes.cpp load/cluster/worker.cpp PROPERTIES
  COMPILE_DEFINITIONS MILLRACE_VERSION="${PROJECT_VERSION}")

# The script that a cluster's driver runs, as a literal of C++.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS load/cluster/driver.py)
file(READ load/cluster/driver.py driver_script)
file(CONFIGURE OUTPUT generated/driver_script.inc CONTENT "R\"python(@driver_script@)python\"" @ONLY)
set_source_files_properties(load/cluster/session.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/generated")
