#include "runtime/languages/sql/named_tables.h"

#include "runtime/query/engine/statement.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace millrace {
namespace {

bool isSame(const QString& first, const QString& second) {
    return first.compare(second, Qt::CaseInsensitive) == 0;
}

/// What the engine's syntax tree reads from.
struct References {
    void collect(const QJsonValue& node) {
        const QJsonValue type = node[u"type"];
        if (type == "BASE_TABLE") {
            tables.push_back({node[u"schema_name"].toString(), node[u"table_name"].toString()});
        }
        hasOthers = hasOthers || type == "TABLE_FUNCTION" || type == "SHOW_REF";
        for (const QJsonValue each : node[u"cte_map"][u"map"].toArray()) {
            withNames << each[u"key"].toString();
        }
        for (const QJsonValue each : node.toArray()) {
            collect(each);
        }
        for (const QJsonValue each : node.toObject()) {
            collect(each);
        }
    }

    std::vector<StoredTable> tables; ///< Without their folders.
    QStringList withNames;
    bool hasOthers = false;
};

std::vector<StoredTable> matchesOf(const StoredTable& named, const std::vector<StoredTable>& stored) {
    const bool isBare = named.schema.isEmpty() || isSame(named.schema, "main");
    std::vector<StoredTable> matches;
    std::ranges::copy_if(stored, std::back_inserter(matches), [&](const StoredTable& table) {
        return isSame(table.name, named.name) &&
               (isSame(table.schema, named.schema) || (isBare && (table.schema.isEmpty() || table.schema == "dbo")));
    });
    if (std::ranges::count(matches, named.name, &StoredTable::name) > 0) {
        std::erase_if(matches, [&](const StoredTable& table) { return table.name != named.name; });
    }
    return matches;
}

void add(std::vector<StoredTable>& tables, const StoredTable& table) {
    const auto known = std::ranges::find_if(
        tables, [&](const StoredTable& other) { return isSame(other.fullName(), table.fullName()); });
    if (known == tables.end()) {
        tables.push_back(table);
    } else if (known->folder != table.folder) {
        throw Failure("The tables '" + known->fullName() + "' and '" + table.fullName() +
                      "' differ only by case. A statement can read one of them, if it spells that name exactly.");
    }
}

} // namespace

NamedTables tablesNamedIn(const QString& sql, const std::vector<StoredTable>& stored,
                          const std::shared_ptr<Engine>& engine) {
    const QString tree =
        engine::Statement(engine).readTexts("SELECT json_serialize_sql(" + engine::quoteText(sql) + ")").at(0).at(0);
    const QJsonValue statements = QJsonDocument::fromJson(tree.toUtf8())[u"statements"];
    References references;
    references.collect(statements);
    NamedTables named{.seesAll = references.hasOthers || !statements.isArray()};
    for (const StoredTable& reference : references.tables) {
        const std::vector<StoredTable> matches = matchesOf(reference, stored);
        std::ranges::for_each(matches, std::bind_front(add, std::ref(named.tables)));
        named.seesAll =
            named.seesAll || (matches.empty() && !references.withNames.contains(reference.name, Qt::CaseInsensitive));
    }
    return named;
}

} // namespace millrace
