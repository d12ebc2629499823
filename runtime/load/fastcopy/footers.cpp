#include "runtime/load/fastcopy/footers.h"

#include "runtime/platform/storage.h"
#include "runtime/query/engine/statement.h"

namespace millrace::parquet {
namespace {

std::vector<QStringList> ask(const QString& sql, const QStringList& files, const std::shared_ptr<Engine>& engine) {
    return engine::Statement(engine).readTexts(sql.arg(engine::quoteFiles(files)));
}

/// `stored` is the physical type, `read` the one that the engine takes it for, and `logical` its annotation.
QString deltaTypeOf(const QString& stored, const QString& read, const QString& logical) {
    static const QHash<QString, QString> plain = {{"BOOLEAN", "boolean"}, {"TINYINT", "byte"},   {"SMALLINT", "short"},
                                                  {"INTEGER", "integer"}, {"BIGINT", "long"},    {"FLOAT", "float"},
                                                  {"DOUBLE", "double"},   {"VARCHAR", "string"}, {"DATE", "date"},
                                                  {"BLOB", "binary"}};
    if (read.startsWith("DECIMAL(")) {
        return stored == "BYTE_ARRAY" ? QString() : read.toLower();
    }
    if (read.startsWith("TIMESTAMP")) {
        return logical.contains("MICROS=MicroSeconds") ? "timestamp" : QString();
    }
    return stored == "FIXED_LEN_BYTE_ARRAY" || logical.startsWith("Enum") ? QString() : plain.value(read);
}

} // namespace

std::vector<delta::Field> commonFields(const QStringList& files, const std::shared_ptr<Engine>& engine) {
    const QString sql = "SELECT column_id::VARCHAR, name, type, duckdb_type, logical_type, repetition_type "
                        "FROM parquet_schema(%1)";
    std::vector<std::vector<delta::Field>> schemas;
    for (const QStringList& element : ask(sql, files, engine)) {
        if (element[0] == "0") {
            schemas.emplace_back();
            continue;
        }
        const QString type = deltaTypeOf(element[2], element[3], element[4]);
        if (type.isEmpty() || element[5] == "REPEATED") {
            return {};
        }
        schemas.back().push_back({element[1], type});
    }
    return std::ranges::count(schemas, schemas.at(0)) == std::ssize(schemas) ? schemas[0] : std::vector<delta::Field>();
}

std::vector<plan::ExportedFile> describe(const QStringList& files, const std::shared_ptr<Engine>& engine) {
    const QString sql = R"(
        SELECT file_name, path_in_schema, sum(num_values)::VARCHAR,
            CASE WHEN count(stats_null_count) = count(*) THEN sum(stats_null_count)::VARCHAR END,
            CASE WHEN bool_and(bounded) THEN arg_min(low, (whole_low, low)) FILTER (low IS NOT NULL) END,
            CASE WHEN bool_and(bounded) THEN arg_max(high, (whole_high, high)) FILTER (high IS NOT NULL) END
        FROM (SELECT *, stats_min_value AS low, stats_max_value AS high,
                CASE WHEN type LIKE 'INT__' THEN try_cast(low AS BIGINT) END AS whole_low,
                CASE WHEN type LIKE 'INT__' THEN try_cast(high AS BIGINT) END AS whole_high,
                type NOT IN ('FLOAT', 'DOUBLE') AND
                    coalesce(low IS NOT NULL AND high IS NOT NULL OR stats_null_count = num_values, false) AS bounded
            FROM parquet_metadata(%1))
        GROUP BY file_name, column_id, path_in_schema)";
    std::vector<plan::ExportedFile> described;
    QHash<QString, size_t> positions;
    for (const QString& path : files) {
        positions.insert(QFileInfo(path).fileName(), described.size());
        described.push_back({.path = path, .bytes = platform::sizeOf(path)});
    }
    for (const QStringList& column : files.isEmpty() ? std::vector<QStringList>() : ask(sql, files, engine)) {
        plan::ExportedFile& file = described[positions.value(QFileInfo(column[0]).fileName())];
        file.rows = column[2].toLongLong();
        file.statistics.insert(column[1], {{"null_count", column[3]}, {"min", column[4]}, {"max", column[5]}});
    }
    return described;
}

} // namespace millrace::parquet
