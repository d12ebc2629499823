#include "runtime/connectors/parquet/reader.h"

#include "runtime/connectors/parquet/arrow_schema.h"
#include "runtime/connectors/parquet/metadata.h"
#include "runtime/connectors/parquet/nested_values.h"
#include "runtime/connectors/parquet/wide_decimal.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/duckdb/parquet_scan.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/export/export.h"
#include "runtime/query/tables/engine_columns.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/values/binary.h"
#include "runtime/values/context/context.h"

#include <QJsonDocument>
#include <QTemporaryDir>

namespace millrace {
namespace {

using m::PhysicalType;
using parquet::ArrowType;
using parquet::Leaf;
using parquet::Metadata;

constexpr int engineDigits = 38;

m::Error unreadable(const QString& file, const QString& cause) {
    return m::dataFormatError("Could not read '" + file + "' as Parquet. " + cause);
}

template <typename Work>
auto naming(const QString& file, Work work) {
    try {
        return work();
    } catch (const parquet::Damaged& damage) {
        throw unreadable(file, damage.what());
    } catch (const Failure& failure) {
        // A server's failure is no fault of the file, which a query could catch and do without.
        if (platform::remoteStorageOf(file) != nullptr && dynamic_cast<const engine::Error*>(&failure) == nullptr) {
            throw;
        }
        throw unreadable(file, failure.message());
    }
}

/// The name and the type of each column.
std::vector<QStringList> describe(const QStringList& files, bool alike, const std::shared_ptr<Engine>& engine) {
    return engine::Statement(engine).readTexts("SELECT column_name, column_type FROM (DESCRIBE FROM " +
                                               plan::readParquet(files, alike) + ")");
}

/// How one column of a file is read.
struct DecodedColumn {
    QString name;
    ColumnDecoding decoding;
    QString error;   ///< SQL for its cells' errors, with %1 for the column.
    QString refusal; ///< Why it cannot be read at all.
    QString storedType;
};

m::TableRef scanOf(plan::ParquetScan scan, const std::vector<DecodedColumn>& read) {
    QStringList names;
    std::vector<m::Column> columns;
    std::vector<ColumnDecoding> decodings;
    for (const auto& [name, decoding, error, refusal, storedType] : read) {
        const auto inScan = std::make_shared<plan::ParquetDecoding>(
            refusal.isEmpty() ? decoding.sql : plan::nullOf(decoding.proven), error, refusal, name,
            !decoding.isNested() && decoding.sql == decodingOf(storedType).sql ? storedType : QString());
        scan.columns.push_back({.values = int(names.size()),
                                .decoding = inScan,
                                .decodingMayFail = !error.isEmpty() || !refusal.isEmpty()});
        names << name;
        columns.push_back(decoding.column());
        decodings.push_back(decoding);
    }
    scan.width = int(read.size());
    qint64 bytes = 0;
    for (const QString& file : std::as_const(scan.files)) {
        bytes += platform::sizeOf(file);
    }
    return finished(*plan::makeTable(m::Schema(names, columns), {std::move(scan), {}, {}, bytes}), decodings);
}

bool isWide(const Leaf& leaf) {
    return leaf.precision > engineDigits;
}

/// Whether a wide decimal can be read as one of 38 digits, with room for next month's values.
bool narrows(const Leaf& leaf) {
    constexpr int mostPlaces = 18;
    const auto fits = [](const Leaf::Bounds& bounds) {
        return parquet::decimalOf(bounds.first, 0) && parquet::decimalOf(bounds.second, 0);
    };
    return leaf.scale <= mostPlaces && leaf.bounds && std::ranges::all_of(*leaf.bounds, fits);
}

ColumnDecoding wideDecimal(int scale) {
    const auto finish = [scale](const m::Value& stored) -> m::Value {
        const QByteArray bytes = stored.binary().bytes();
        const std::string_view view(bytes.constData(), bytes.size());
        if (const auto number = parquet::decimalOf(view, scale)) {
            return *number;
        }
        const QString text = parquet::decimalText(view, scale);
        throw m::dataFormatError("The decimal " + text + " has more than 38 digits.", text);
    };
    return {"Decimal", PhysicalType::Binary, "%1", finish};
}

/// The engine misreads decimals of more than 38 digits, so it is given a copy that declares them otherwise.
std::shared_ptr<QTemporaryDir> copyWithoutWideDecimals(const QString& file, const Metadata& metadata) {
    constexpr int mostPlaces = 1000;
    const auto hasWide = [](const Metadata::Column& column) { return std::ranges::any_of(column.leaves, isWide); };
    if (std::ranges::none_of(metadata.columns(), hasWide)) {
        return nullptr;
    }
    auto folder = std::make_shared<QTemporaryDir>();
    if (!folder->isValid()) {
        throw Failure("Could not write a temporary file: " + folder->errorString());
    }
    const QString copy = folder->filePath(QFileInfo(file).fileName());
    platform::copyHere(file, copy, m::checkCancelled);
    Metadata(copy).rewrite(copy, [](const Leaf& leaf) {
        if (isWide(leaf) && (leaf.scale < 0 || leaf.scale > mostPlaces)) {
            throw parquet::Damaged("A decimal has a scale outside 0 to 1,000.");
        }
        return isWide(leaf) ? parquet::withPrecision(leaf, narrows(leaf) ? engineDigits : 0) : leaf.element.without({});
    });
    return folder;
}

/// Makes an error of each cell whose stored value lies outside two bounds, which are SQL.
void confine(DecodedColumn& column, const QString& least, const QString& greatest) {
    const QString inside = "%1 BETWEEN " + least + " AND " + greatest;
    const m::Error error = m::dataFormatError(
        "The column '" + column.name + "' has a value outside the range of the type " + column.decoding.type + ".");
    column.decoding.sql = "CASE WHEN " + inside + " THEN " + column.decoding.sql + " END";
    column.error = "CASE WHEN NOT " + inside + " THEN " + engine::quoteBytes(plan::encode(error)) + " END";
}

/// Of whole numbers that count Arrow's units.
ColumnDecoding arrowDecoding(ArrowType type) {
    const qint64 units = type.unitsPerSecond;
    const QString ticks = units > m::ticksPerSecond
                              ? "(%1::BIGINT // " + QString::number(units / m::ticksPerSecond) + ")"
                              : "(%1::BIGINT * " + QString::number(m::ticksPerSecond / units) + ")";
    const QString moment = "(" + ticks + " + " + QString::number(m::unixEpochDay * m::ticksPerDay) + ")";
    switch (type.kind) {
    case ArrowType::Kind::Date:
        return {"Date", PhysicalType::Date,
                "(DATE '0001-01-01' + (" + moment + " // " + QString::number(m::ticksPerDay) + ")::INTEGER)"};
    case ArrowType::Kind::Timestamp:
        return {"DateTime", PhysicalType::DateTime, moment};
    case ArrowType::Kind::Time:
        return {"Time", PhysicalType::Time, ticks};
    default:
        return {"Duration", PhysicalType::Duration, ticks};
    }
}

void confine(DecodedColumn& column, ArrowType type) {
    constexpr m::Int128 most = std::numeric_limits<qint64>::max();
    const bool isMoment = type.kind == ArrowType::Kind::Date || type.kind == ArrowType::Kind::Timestamp;
    const auto units = [&](m::Int128 ticks) {
        return QString::number(qint64(std::clamp(ticks * type.unitsPerSecond / m::ticksPerSecond, -most, most)));
    };
    if (isMoment) {
        confine(column, units(-m::unixEpochDay * m::ticksPerDay),
                units(((m::dayCount - m::unixEpochDay) * m::ticksPerDay) - 1));
    } else if (type.kind == ArrowType::Kind::Time) {
        confine(column, "0", units(m::ticksPerDay));
    } else {
        confine(column, units(-most), units(most));
    }
}

/// Chooses how to read each column of one file.
class FileReader {
public:
    FileReader(QString file, const Metadata& metadata)
        : file_(std::move(file)), arrow_(parquet::arrowTypes(metadata.valueOf(parquet::arrowSchemaKey))),
          mTypes_(QJsonDocument::fromJson(metadata.valueOf(plan::mTypesKey)).object()) {}

    /// `type` is the engine's.
    DecodedColumn read(const Metadata::Column& column, const QString& type) const {
        size_t next = 0;
        const auto readNext = [&](const QString& leafType) { return readLeaf(column, next++, leafType); };
        const bool isNested = decodingOf(type).isNested();
        DecodedColumn read{column.name, isNested ? nestedDecoding(type, readNext, column.innerNames) : readNext(type)};
        const auto range = column.leaves.at(0).range();
        if (const ArrowType arrow = arrowTypeOf(column, 0, type); arrow.kind != ArrowType::Kind::Other) {
            confine(read, arrow);
        } else if (type == "DATE" &&
                   (!range || range->first < -m::unixEpochDay || range->second >= m::dayCount - m::unixEpochDay)) {
            confine(read, "DATE '0001-01-01'", "DATE '9999-12-31'");
        }
        const auto isUnreadable = [](const Leaf& leaf) {
            return leaf.splitsBytes && leaf.physical != Leaf::Physical::Float &&
                   leaf.physical != Leaf::Physical::Double;
        };
        if (std::ranges::any_of(column.leaves, isUnreadable)) {
            read.refusal =
                "Could not read '" + file_ + "' as Parquet. Its column '" + column.name +
                "' has the encoding BYTE_STREAM_SPLIT, which Millrace reads only for FLOAT and DOUBLE. Write "
                "the file with another encoding, or remove the column.";
        }
        return read;
    }

private:
    ArrowType arrowTypeOf(const Metadata::Column& column, size_t leaf, const QString& type) const {
        const std::vector<ArrowType> types = arrow_.value(column.name);
        const bool isBare = type == "BIGINT" || type == "INTEGER";
        return isBare && types.size() == column.leaves.size() && leaf < types.size() ? types[leaf] : ArrowType();
    }

    ColumnDecoding readLeaf(const Metadata::Column& column, size_t leaf, const QString& type) const {
        if (type == "BLOB" && leaf < column.leaves.size() && isWide(column.leaves[leaf])) {
            return wideDecimal(column.leaves[leaf].scale);
        }
        if (const ArrowType arrow = arrowTypeOf(column, leaf, type); arrow.kind != ArrowType::Kind::Other) {
            return arrowDecoding(arrow);
        }
        // In Parquet its zone is always UTC.
        return type == "TIME WITH TIME ZONE"
                   ? decodingOf("TIME")
                   : decodingOf(type, column.innerNames.isEmpty() ? mTypes_[column.name].toString() : QString());
    }

    QString file_;
    QHash<QString, std::vector<ArrowType>> arrow_;
    QJsonObject mTypes_;
};

} // namespace

m::TableRef readParquet(const QString& file, std::shared_ptr<const void> owner, const std::shared_ptr<Engine>& engine) {
    return naming(file, [&] {
        const Metadata metadata(file);
        plan::ParquetScan scan{.files = {file}, .owner = owner, .alike = true, .hasRows = metadata.rows() > 0};
        if (const auto folder = copyWithoutWideDecimals(file, metadata)) {
            scan.files = {folder->filePath(QFileInfo(file).fileName())};
            scan.owner = folder;
        }
        const std::vector<QStringList> described = describe(scan.files, true, engine);
        if (described.size() != metadata.columns().size()) {
            throw parquet::Damaged("Its footer is damaged.");
        }
        const FileReader reader(file, metadata);
        std::vector<DecodedColumn> columns;
        for (const Metadata::Column& column : metadata.columns()) {
            const QString& type = described[columns.size()][1];
            columns.emplace_back(reader.read(column, type)).storedType = type;
        }
        return scanOf(std::move(scan), columns);
    });
}

m::TableRef readDataFiles(const QStringList& files, bool alike, const QHash<QString, QString>& mTypes,
                          const std::shared_ptr<Engine>& engine) {
    const Metadata first = naming(files[0], [&] { return Metadata(files[0]); });
    std::vector<DecodedColumn> columns;
    for (const QStringList& column : naming(files[0], [&] { return describe(files, alike, engine); })) {
        // The engine renames columns whose names differ only by case.
        const size_t position = columns.size();
        const QString name = position < first.columns().size() ? first.columns()[position].name : column[0];
        columns.push_back({.name = name,
                           .decoding = decodingOf(column[1], mTypes.value(name.toCaseFolded())),
                           .storedType = column[1]});
    }
    return scanOf({.files = files, .alike = alike, .hasRows = first.rows() > 0}, columns);
}

} // namespace millrace
