#include "runtime/connectors/delta/scan.h"

#include "runtime/connectors/delta/types.h"
#include "runtime/connectors/parquet/nested_values.h"
#include "runtime/query/engine/statement.h"

namespace millrace::delta {
namespace {

using engine::quoteName;
using engine::quoteText;

/// How the fields of a schema stand in the data files.
class Layout {
public:
    explicit Layout(const Snapshot& table) : table_(table), mapping_(table.columnMapping()) {}

    QString physicalName(const QJsonValue& field) const {
        return (mapping_ == "none" ? field[u"name"] : mapped(field, "physicalName")).toString();
    }

    /// SQL for what the engine finds a column by.
    QString key(const QJsonValue& field) const {
        return mapping_ == "id" ? QString::number(mapped(field, "id").toInt()) : quoteText(physicalName(field));
    }

    /// With `presents`, the fields inside have their own names.
    QString typeOf(const QJsonValue& type, bool presents = false) const {
        const QString kind = type.toString(type[u"type"].toString());
        if (kind == "array") {
            return typeOf(type[u"elementType"], presents) + "[]";
        }
        if (kind == "map") {
            return "MAP(" + typeOf(type[u"keyType"], presents) + ", " + typeOf(type[u"valueType"], presents) + ")";
        }
        if (kind == "struct") {
            QStringList members;
            for (const QJsonValue field : type[u"fields"].toArray()) {
                members << quoteName(presents ? field[u"name"].toString() : physicalName(field)) + ' ' +
                               typeOf(field[u"type"], presents);
            }
            return "STRUCT(" + members.join(", ") + ")";
        }
        const auto mapping = mappingOf(kind == "timestamp_ntz" ? "timestamp" : kind == "void" ? "string" : kind);
        if (!mapping) {
            throw table_.refusal("has a column of the type '" + kind + "', which Millrace lacks");
        }
        return mapping->sqlType.toUpper();
    }

    /// Gives the fields inside a nested value their own names, and spells the bytes there in Base64.
    QString presented(const QString& value, const QJsonValue& type, int depth = 0) const {
        const QString item = "item" + QString::number(depth);
        const QString kind = type[u"type"].toString();
        if (kind == "array") {
            const QString each = presented(item, type[u"elementType"], depth + 1);
            return each == item ? value : "list_transform(" + value + ", lambda " + item + ": " + each + ")";
        }
        if (kind == "map") {
            return "map_from_entries(list_transform(map_entries(" + value + "), lambda " + item +
                   ": {'key': " + presented(item + ".key", type[u"keyType"], depth + 1) +
                   ", 'value': " + presented(item + ".value", type[u"valueType"], depth + 1) + "}))";
        }
        if (kind == "struct") {
            QStringList members;
            for (const QJsonValue field : type[u"fields"].toArray()) {
                const QString member = "(" + value + ")." + quoteName(physicalName(field));
                members << quoteText(field[u"name"].toString()) + ": " + presented(member, field[u"type"], depth + 1);
            }
            return "CASE WHEN " + value + " IS NOT NULL THEN {" + members.join(", ") + "} END";
        }
        return depth > 0 && type == "binary" ? "to_base64(" + value + ")" : value;
    }

    /// The engine finds the fields inside a column by name, so a table that goes by ids must not differ in them.
    void checkInnerNames(const QStringList& files, const std::shared_ptr<Engine>& engine) const {
        QHash<QString, QString> names;
        for (const QJsonValue field : mapping_ == "id" ? table_.schema() : QJsonArray()) {
            collectInner(field[u"type"], names);
        }
        if (names.isEmpty()) {
            return;
        }
        const QString sql =
            "SELECT DISTINCT field_id::VARCHAR, name FROM parquet_schema(" + engine::quoteFiles(files) + ")";
        for (const QStringList& found : engine::Statement(engine).readTexts(sql)) {
            if (names.value(found[0], found[1]) != found[1]) {
                throw table_.refusal("maps the nested field '" + found[1] + "' by id alone, which Millrace lacks");
            }
        }
    }

private:
    QJsonValue mapped(const QJsonValue& field, const QString& what) const {
        const QJsonValue value = field[u"metadata"]["delta.columnMapping." + what];
        if (value.isUndefined()) {
            throw table_.refusal("is damaged: its mapped column '" + field[u"name"].toString() + "' has no " + what);
        }
        return value;
    }

    void collectInner(const QJsonValue& type, QHash<QString, QString>& names) const {
        for (const QJsonValue field : type[u"fields"].toArray()) {
            names.insert(key(field), physicalName(field));
            collectInner(field[u"type"], names);
        }
        for (const auto* part : {u"elementType", u"keyType", u"valueType"}) {
            if (type[part].isObject()) {
                collectInner(type[part], names);
            }
        }
    }

    const Snapshot& table_;
    QString mapping_;
};

bool isPartitionColumn(const Snapshot& table, const QJsonValue& field) {
    return table.partitionColumns().contains(field[u"name"].toString(), Qt::CaseInsensitive);
}

QStringList partitionValues(const Snapshot& table, const QStringList& paths, const QString& name) {
    QStringList values;
    for (const QString& path : paths) {
        values << table.files[path][u"partitionValues"][name].toString();
    }
    return values;
}

QString partitionValue(const Snapshot& table, const QStringList& paths, const QString& name, const QString& type) {
    QStringList values;
    for (const QString& value : partitionValues(table, paths, name)) {
        values << (value.isEmpty() ? "NULL" : type == "BLOB" ? engine::quoteBytes(value.toUtf8()) : quoteText(value));
    }
    const QString list = "[" + values.join(", ") + "]" + (type == "TIMESTAMP" ? "::TIMESTAMPTZ[]" : "");
    return "(" + list + "::" + type + "[])[file_index::BIGINT + 1]";
}

/// Either type reads the same values, but converting between them is slow.
QString timestampTypeIn(const QString& file, const std::shared_ptr<Engine>& engine) {
    const QString sql = "SELECT column_type FROM (DESCRIBE FROM read_parquet(" + engine::quoteFiles({file}) +
                        ", hive_partitioning = false)) WHERE column_type = 'TIMESTAMP WITH TIME ZONE'";
    return engine::Statement(engine).readTexts(sql).empty() ? "TIMESTAMP" : "TIMESTAMPTZ";
}

} // namespace

Scan::Scan(const Snapshot& table, const QStringList& paths, const std::shared_ptr<Engine>& engine) {
    const Layout layout(table);
    QStringList files;
    for (const QString& path : paths) {
        files << table.locate(path);
        deleted_->emplace_back(table, table.files[path]);
        bytes_ += table.files[path][u"size"].toInteger();
    }
    QStringList stored;
    QStringList items;
    QString instant;
    for (const QJsonValue field : table.schema()) {
        const QString alias = "p" + QString::number(items.size());
        QString type = layout.typeOf(field[u"type"]);
        QString value = "NULL::" + type;
        if (!files.isEmpty() && isPartitionColumn(table, field)) {
            value = partitionValue(table, paths, layout.physicalName(field), type);
        } else if (!files.isEmpty()) {
            if (field[u"type"] == "timestamp") {
                type = instant = instant.isNull() ? timestampTypeIn(files[0], engine) : instant;
            }
            value = "s" + QString::number(stored.size());
            stored << layout.key(field) + ": {name: '" + value + "', type: " + quoteText(type) +
                          ", default_value: NULL}";
        }
        items << layout.presented("(" + value + ")", field[u"type"]) + " AS " + alias;
    }
    if (files.isEmpty()) {
        sql_ = "SELECT " + items.join(", ") + ", 0::BIGINT AS ordinal WHERE false";
        return;
    }
    layout.checkInnerNames(files, engine);
    sql_ = "SELECT " + items.join(", ") + ", file_index::BIGINT * " + QString::number(qint64(1) << rowBits) +
           " + file_row_number AS ordinal FROM read_parquet(" + engine::quoteFiles(files) +
           ", hive_partitioning = false, can_have_nan = true" +
           (stored.isEmpty() ? ")" : ", schema = MAP {" + stored.join(", ") + "})");
}

QString Scan::select(engine::Statement& statement) const {
    if (std::ranges::all_of(*deleted_, &DeletionVector::isEmpty)) {
        return sql_;
    }
    const auto isKept = [deleted = deleted_](std::span<const engine::Vector> place, size_t rows, engine::Vector kept,
                                             engine::Vector errors) {
        errors.setAllNull();
        for (size_t row = 0; row < rows; ++row) {
            kept.set(row, !deleted->at(place[0].get<quint64>(row)).contains(place[1].get<qint64>(row)));
        }
    };
    return sql_ + " WHERE " + statement.add(isKept, m::PhysicalType::Logical, {"file_index", "file_row_number"}) + ".v";
}

plan::DataFiles dataFilesOf(const Snapshot& table) {
    const Layout layout(table);
    plan::DataFiles data{.files = table.dataFiles()};
    for (const QJsonValue field : table.schema()) {
        const Field& own = table.fields[data.columns.size()];
        plan::DataFiles::Column column{layout.physicalName(field), layout.typeOf(field[u"type"])};
        if (isPartitionColumn(table, field)) {
            column.partitionValues = partitionValues(table, table.order, column.name);
        }
        if (field[u"type"].isObject() || own.mType == "time") {
            data.refusal = "its column '" + own.name + "' holds " + (own.mType == "time" ? "times" : "nested values");
        }
        data.columns.push_back(column);
    }
    if (table.columnMapping() == "id") {
        data.refusal = "it maps its columns by id";
    }
    for (const QJsonObject& file : table.files) {
        data.deletedCount += file[u"deletionVector"][u"cardinality"].toInteger();
    }
    data.deletedRows = [table](qsizetype file) { return DeletionVector(table, table.files[table.order[file]]).rows(); };
    return data;
}

QString physicalName(const Snapshot& table, const QString& column) {
    const auto found = std::ranges::find(table.fields, column, &Field::name);
    return found == table.fields.end() ? QString()
                                       : Layout(table).physicalName(table.schema().at(found - table.fields.begin()));
}

std::vector<ColumnDecoding> decodingsOf(const Snapshot& table) {
    const Layout layout(table);
    std::vector<ColumnDecoding> decodings;
    for (const QJsonValue field : table.schema()) {
        decodings.push_back(decodingOf(layout.typeOf(field[u"type"]), table.fields[decodings.size()].mType));
    }
    return decodings;
}

std::vector<ColumnDecoding> typedDecodingsOf(const Snapshot& table) {
    const auto readLeaf = [](const QString& type) {
        return type == "BLOB" ? ColumnDecoding{"Binary", m::PhysicalType::Binary, "from_base64(%1)"} : decodingOf(type);
    };
    const QJsonArray schema = table.schema();
    std::vector<ColumnDecoding> decodings = decodingsOf(table);
    for (int i = 0; i < schema.size(); ++i) {
        if (decodings[i].isNested()) {
            decodings[i] = nestedDecoding(Layout(table).typeOf(schema[i][u"type"], true), readLeaf);
        }
    }
    return decodings;
}

} // namespace millrace::delta
