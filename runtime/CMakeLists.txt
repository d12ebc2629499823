millrace_sources(sources)
add_library(millrace_runtime STATIC ${sources})
target_link_libraries(millrace_runtime
  PUBLIC millrace_model Threads::Threads
  PRIVATE Qt6::Sql DuckDB::DuckDB spdlog::spdlog FastFloat::fast_float ICU::uc ICU::i18n ZLIB::ZLIB Gumbo::Gumbo
          RapidJSON::Headers libzip::zip EXPAT::EXPAT Snappy::snappy CURL::libcurl SQLite::SQLite3 PkgConfig::LIBPQ
          PkgConfig::ODBC PkgConfig::LIBSECRET PkgConfig::LIBCRYPTO PkgConfig::DECODERS "${XLSXWRITER_LIBRARY}"
          "${ROARING_LIBRARY}")
set_source_files_properties(partitions/selection.cpp PROPERTIES COMPILE_DEFINITIONS MILLRACE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(millrace_runtime PRIVATE
  <algorithm> <chrono> <cmath> <functional> <memory> <mutex> <optional> <span> <stop_token> <unordered_map> <variant>
  <vector> <QDateTime> <QDir> <QHash> <QJsonArray> <QJsonObject> <QString> <QStringList>)
