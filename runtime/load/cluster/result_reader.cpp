#include "runtime/load/cluster/result_reader.h"

#include "runtime/query/spark/fields.h"
#include "runtime/query/spark/job.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/query/tables/rows.h"

namespace millrace::cluster {
namespace {

const QString tooMany = "It needs more than 100,000 values at once, which is more than the cluster sends back.";

std::int64_t mostRowsOf(const m::Table& table) {
    constexpr std::int64_t mostValues = 100'000;
    return mostValues / std::max(table.width(), 1);
}

void raiseErrorIn(const QByteArrayList& fields, int position) {
    if (const m::Lazy cell = spark::cellIn(fields, {.error = position}); cell.error() != nullptr) {
        throw m::Error(*cell.error());
    }
}

} // namespace

m::RowCursor ResultReader::open(const m::Table& table, m::Demand demand) {
    std::vector<plan::CellPlace> places;
    const QJsonObject outcome = jobs_.run(table, [&](spark::Job& job) {
        plan::Query& query = job.query();
        plan::Relation rows = query.relation(table);
        places.clear();
        for (const plan::Fragment& column : rows.columns) {
            places.push_back(spark::placeInLine(int(places.size()), column.type));
        }
        const QStringList items{query.ordinal(rows) + " AS place", "concat('|', " + spark::lineSql(rows) + ") AS line"};
        const QString all = query.define(query.select(rows, items, false));
        const QString first = query.define("SELECT * FROM " + all + " ORDER BY place " +
                                           job.dialect().limit(std::min(demand, mostRowsOf(table) + 1), 0));
        return job.toJson("SELECT concat_ws('', " + job.dialect().orderedList("line", {{"place"}}) + ") FROM " + first);
    });
    const QByteArrayList lines = outcome["line"].toString().toLatin1().split(spark::rowSeparator).mid(1);
    if (lines.size() > mostRowsOf(table)) {
        throw spark::Refusal(tooMany, m::currentSite.locate());
    }
    return [lines, places, next = qsizetype(0)](m::Row& row) mutable {
        if (next == lines.size()) {
            return false;
        }
        const QByteArrayList fields = lines.at(next++).split(spark::fieldSeparator);
        raiseErrorIn(fields, 0);
        row.clear();
        for (const plan::CellPlace& place : places) {
            row.push_back(spark::cellIn(fields, place));
        }
        return true;
    };
}

std::int64_t ResultReader::count(const m::Table& table) {
    const QJsonObject outcome = jobs_.run(table, [&](spark::Job& job) {
        plan::Query& query = job.query();
        plan::Relation rows = query.relation(table);
        const QString fault = rows.fault.isEmpty() ? QString()
                                                   : "min_by(" + rows.fault + ", IF(" + rows.fault +
                                                         " IS NULL, NULL, " + query.ordinal(rows) + "))";
        return job.toJson(query.select(rows, {"concat(count(*), ',', " + spark::errorFieldSql(fault) + ')'}, false));
    });
    const QByteArrayList fields = outcome["line"].toString().toLatin1().split(spark::fieldSeparator);
    raiseErrorIn(fields, 1);
    return fields[0].toLongLong();
}

m::RowCursor Explainer::open(const m::Table& table, m::Demand demand) {
    refusal_ = whyNot(table);
    m::RowCursor rows = plan::readingHere([&] { return table.open(demand); });
    return [this, next = std::move(rows), left = mostRowsOf(table)](m::Row& row) mutable {
        const bool isRead = plan::readingHere([&] { return next(row); });
        if (isRead && --left < 0 && refusal_.isEmpty()) {
            refusal_ = tooMany;
        }
        return isRead;
    };
}

std::int64_t Explainer::count(const m::Table& table) {
    refusal_ = whyNot(table);
    return plan::readingHere([&] { return plan::countRows(table); });
}

QString Explainer::whyNot(const m::Table& table) const {
    try {
        spark::Job(spark::Job::Mode::Explains).query().relation(table);
        return refusal_;
    } catch (const spark::Refusal& refusal) {
        return refusal_.isEmpty() ? refusal.reason() : refusal_;
    }
}

} // namespace millrace::cluster
