#include "runtime/load/cluster/cluster_writer.h"

#include "runtime/load/destinations/columns.h"
#include "runtime/load/destinations/draft.h"
#include "runtime/load/fastcopy/footers.h"
#include "runtime/platform/storage.h"
#include "runtime/query/duckdb/parquet_scan.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/step_trace.h"
#include "runtime/query/spark/dialect.h"
#include "runtime/query/spark/fields.h"
#include "runtime/query/spark/job.h"
#include "runtime/values/context/trace.h"

#include <QScopedValueRollback>

namespace millrace::cluster {
namespace {

using plan::Relation;
using spark::Job;

/// driver.py knows it.
const QString badRowMark = "MILLRACE-BAD-ROW";

QString unlessError(const QString& error, const QString& value) {
    return error.isEmpty() ? value : "IF(" + error + " IS NULL, " + value + ", raise_error('" + badRowMark + "'))";
}

QString firstErrorOf(const Relation& rows) {
    QStringList errors(rows.fault);
    for (const plan::Fragment& column : rows.columns) {
        errors << column.errors;
    }
    return plan::firstError(errors);
}

QJsonObject described(Job& job, Relation& rows, const QStringList& items, const QStringList& names) {
    QJsonObject json = job.toJson(job.query().select(rows, items, false));
    json["names"] = QJsonArray::fromStringList(names);
    return json;
}

} // namespace

QJsonObject ClusterWriter::run(const m::Table& table, const Describe& describe) {
    const QScopedValueRollback<plan::ClusterReader*> planning(m::host().cluster, &reader_);
    return jobs_.run(table, describe);
}

std::vector<plan::ExportedFile> ClusterWriter::writeFiles(const m::Table& table, Draft& draft, bool checksCells,
                                                          const Describe& describe) {
    const QString prefix = draft.newPrefix();
    const QJsonObject output{{"folder", spark::addressOf(draft.folder())},
                             {"prefix", prefix},
                             {"marker", spark::addressOf(draft.marker())},
                             {"work", spark::addressOf(draft.sharedWorkFolder())}};
    const QJsonObject outcome = run(table, [&](Job& job) {
        QJsonObject json = describe(job);
        json["output"] = output;
        return json;
    });
    if (outcome.contains("badRow")) {
        raiseFirstError(table, checksCells);
        throw Failure("A source changed while it was being read. Refresh again.");
    }

    QStringList paths;
    while (paths.size() < outcome["files"].toInteger()) {
        paths << draft.folder() + '/' + prefix + QString::number(paths.size()) + ".parquet";
    }
    std::vector<plan::ExportedFile> files = parquet::describe(paths, m::host().engine);
    qint64 rows = 0;
    std::ranges::for_each(files, [&](const plan::ExportedFile& file) { rows += file.rows; });
    // Workers that do not share a folder with their driver each write to a disk of their own, and Spark calls that a
    // success.
    if (rows != outcome["rows"].toInteger()) {
        throw Failure(
            QString("The cluster has made %1 rows, and '%3' has got %2 of them. Its workers must all see that folder.")
                .arg(outcome["rows"].toInteger())
                .arg(rows)
                .arg(draft.folder()));
    }
    if (m::Trace* trace = m::stepTrace()) {
        plan::noteRows(*trace, table.node(), rows);
    }
    return files;
}

/// Workers meet errors in any order, so a second job finds the first, and counts the rows up to it.
void ClusterWriter::raiseFirstError(const m::Table& table, bool ofCells) {
    const QJsonObject outcome = run(table, [&](Job& job) {
        plan::Query& query = job.query();
        Relation rows = query.relation(table);
        QStringList errors(spark::errorFieldSql(rows.fault));
        for (const plan::Fragment& column : rows.columns) {
            errors << spark::errorFieldSql(plan::firstError(column.errors));
        }
        const QString bad = ofCells ? firstErrorOf(rows) : rows.fault;
        const QString all = query.define(
            query.select(rows,
                         {query.ordinal(rows) + " AS place",
                          "IF(" + bad + " IS NULL, NULL, concat_ws(',', " + errors.join(", ") + ")) AS errors"},
                         false));
        const QString first = query.define("SELECT place AS first, errors AS line FROM " + all +
                                           " WHERE errors IS NOT NULL ORDER BY place LIMIT 1");
        return job.toJson("SELECT /*+ BROADCAST(" + first + ") */ concat(count(*), ',', line) FROM " + all + " JOIN " +
                          first + " ON place <= first GROUP BY line");
    });
    const QByteArrayList fields = outcome["line"].toString().toLatin1().split(spark::fieldSeparator);
    for (int field = 1; field < fields.size(); ++field) {
        if (const m::Lazy cell = spark::cellIn(fields, {.error = field}); cell.error() != nullptr && field == 1) {
            throw m::Error(*cell.error());
        } else if (cell.error() != nullptr) {
            throw plan::cellFailure(*cell.error(), (*table.names())[field - 2], fields[0].toLongLong());
        }
    }
}

std::vector<plan::ExportedFile> ClusterWriter::write(const Fitted& fitted, Draft& draft) {
    const m::Table& table = *fitted.rows;
    return writeFiles(table, draft, true, [&](Job& job) {
        plan::Query& query = job.query();
        Relation rows = query.relation(table, m::allRows, plan::Order::Ignored);
        QStringList items;
        for (int i = 0; i < table.width(); ++i) {
            rows.columns[i] = query.keep(
                rows,
                query.expression(rows, plan::recast(plan::cell(i, table.column(i).proven), fitted.stored[i].proven)));
            items << spark::toStored(rows.columns[i].value, fitted.fields[i].type, fitted.fields[i].mType);
        }
        items[0] = unlessError(firstErrorOf(rows), items[0]);
        return described(job, rows, items, table.names()->list());
    });
}

std::optional<plan::StagedTable> ClusterWriter::stage(const m::Table& table, const QString& folder) {
    if (!plan::hasPlainTypes(table)) {
        return std::nullopt;
    }
    plan::StagedTable staged;
    std::vector<plan::ParquetScan::Column> layout;
    Draft draft(folder);
    const std::vector<plan::ExportedFile> files = writeFiles(table, draft, false, [&](Job& job) {
        plan::Query& query = job.query();
        Relation rows = query.relation(table);
        QStringList items;
        QStringList names;
        const auto store = [&](const QString& sql) {
            names << plan::columnAlias(int(items.size()));
            items << sql;
            return int(items.size()) - 1;
        };
        staged = {table.schema(), {.alike = true}};
        layout.clear();
        for (const plan::Fragment& column : rows.columns) {
            plan::ParquetScan::Column& stored =
                layout.emplace_back(store(query.dialect().cast(column.value, column.type)));
            staged.scan.columns.push_back(stored);
            stored.errors =
                column.errors.isEmpty() ? std::nullopt : std::optional(store(plan::firstError(column.errors)));
        }
        staged.scan.order = store(unlessError(rows.fault, query.ordinal(rows)));
        staged.scan.width = int(items.size());
        QJsonObject json = described(job, rows, items, names);
        // In this version, ordinals take next to no room.
        json["options"] = QJsonObject{{"parquet.writer.version", "v2"}};
        return json;
    });
    QStringList names;
    for (const plan::ExportedFile& file : files) {
        staged.addFile(file, layout);
        names << file.path.section('/', -1);
    }
    draft.commit(0, names, [] { return true; });
    return staged;
}

} // namespace millrace::cluster
