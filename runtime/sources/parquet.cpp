#include "runtime/sources/parquet.h"

#include "runtime/engine/statement.h"
#include "runtime/m/host.h"
#include "runtime/m/library/library.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/operations.h"
#include "runtime/plan/sql/dialect.h"
#include "runtime/sources/engine_types.h"

#include <QFileInfo>

namespace millrace {
namespace {

std::vector<QStringList> ask(const QString& sql, const QString& file) {
    try {
        return engine::Statement(m::host().engine, m::host().stop).readTexts(sql);
    } catch (const engine::Error& error) {
        // The engine trips over the binary fields that encryption puts in a readable footer.
        const QString cause = error.message().contains("Invalid unicode")
                                  ? "It has encrypted columns, which are not supported, or a damaged footer."
                                  : error.message();
        throw m::dataFormatError("Could not read '" + file + "' as Parquet. " + cause);
    }
}

/// The engine renames columns whose names differ only by case, so the true names come from the file's own schema.
QStringList trueNames(const std::vector<QStringList>& elements) {
    QStringList names;
    int nested = 0;
    for (size_t i = 1; i < elements.size(); ++i) {
        if (nested == 0) {
            names << elements[i][0];
        }
        nested += elements[i][1].toInt() - (nested > 0 ? 1 : 0);
    }
    return names;
}

} // namespace

plan::TableRef readParquet(const QStringList& files, bool alike, std::shared_ptr<const void> owner) {
    const auto described =
        ask("SELECT column_name, column_type FROM (DESCRIBE FROM " + plan::readParquet(files, alike) + ")", files[0]);
    const auto elements = ask(QString("SELECT name, num_children::VARCHAR, (SELECT num_rows::VARCHAR FROM "
                                      "parquet_file_metadata(%1)) FROM parquet_schema(%1) ORDER BY column_id")
                                  .arg(engine::quoteFiles({files[0]})),
                              files[0]);
    QStringList names = trueNames(elements);
    plan::ParquetScan scan{files, int(described.size()), {}, {}, std::move(owner), alike, elements.at(0)[2] != "0"};
    std::vector<plan::Column> columns;
    std::vector<int> nested;
    for (const QStringList& column : described) {
        const Reading reading = readingOf(column[1]);
        const int position = int(columns.size());
        if (position >= names.size()) {
            names << column[0];
        }
        if (reading.isNested()) {
            nested.push_back(position);
        }
        scan.columns.push_back({reading.sqlFor(position)});
        columns.push_back(reading.column());
    }
    qint64 bytes = 0;
    for (const QString& file : files) {
        bytes += QFileInfo(file).size();
    }
    plan::TableRef table = plan::makeTable(plan::Schema(names, columns), {std::move(scan), {}, {}, bytes});
    std::vector<plan::Output> outputs = plan::outputsOf(*table);
    for (const int position : nested) {
        const auto parse = [](m::Arguments json) {
            return json[0].isNull() ? json[0] : m::Library::standard()["Json.Document"].function()(json[0]);
        };
        outputs[position].value =
            plan::call(m::makeFunction(m::Signature::of({"json"}), parse), {plan::cell(position)});
    }
    return nested.empty() ? table : plan::project(*table, outputs);
}

} // namespace millrace
