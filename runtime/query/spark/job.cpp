#include "runtime/query/spark/job.h"

#include "runtime/platform/remote_storage.h"
#include "runtime/query/duckdb/parquet_scan.h"
#include "runtime/query/duckdb/parts.h"
#include "runtime/query/plan/data_files.h"
#include "runtime/query/plan/text_source.h"
#include "runtime/query/spark/dialect.h"
#include "runtime/query/spark/fields.h"
#include "runtime/query/spark/file_position.h"
#include "runtime/query/spark/formula_writer.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/query/spark/row_steps.h"
#include "runtime/query/spark/step_transfer.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace millrace::spark {
namespace {

using m::PhysicalType;
using plan::columnAlias;
using plan::Relation;

/// The ordinal of a Delta table's row is its file's position, shifted left by this, plus its own in the file.
constexpr int rowBits = 36;

[[noreturn]] void refuse(const QString& reason) {
    throw Refusal(reason, m::currentSite.locate());
}

[[noreturn]] void refuseUnseen(const QString& file) {
    refuse("The cluster does not see '" + file + "'. Put it in a folder or a store that both reach.");
}

/// As Millrace on a worker names it.
QString ownAddressOf(const QString& file) {
    const platform::RemoteStorage* remote = platform::remoteStorageOf(file);
    return remote != nullptr ? remote->ownAddressOf(file) : file;
}

const plan::TextSource* textOf(const plan::Part& part) {
    const auto* scan = part.source->node().as<plan::TextScan>();
    return scan != nullptr ? scan->source.get() : nullptr;
}

/// Those of a table that workers can make a file at a time. Otherwise none.
std::vector<plan::Part> textPartsOf(const m::Table& table) {
    const auto fits = [](const plan::ScalarPtr& own, const m::Column& column) {
        return own->proven == column.proven || own->proven == PhysicalType::Null;
    };
    const auto isText = [&](const plan::Part& part) {
        return textOf(part) != nullptr && std::ranges::equal(part.columns, table.schema().columns, fits);
    };
    std::vector<plan::Part> parts = plan::partsOf(table);
    return std::ranges::all_of(parts, isText) ? parts : std::vector<plan::Part>();
}

} // namespace

QString addressOf(const QString& path) {
    const platform::RemoteStorage* remote = platform::remoteStorageOf(path);
    return remote == nullptr ? "file://" + QFileInfo(path).absoluteFilePath()
                             : remote->addressOf(path).replace(QRegularExpression("^s3:"), "s3a:");
}

const plan::SqlDialect& Job::dialect() const {
    return spark::dialect();
}

QJsonObject Job::toJson(const QString& select) const {
    return {{"sql", query_.complete(select)},  {"views", views_},        {"kernels", kernels_}, {"expects", expected_},
            {"caseSensitive", hasNamesAlike_}, {"textBytes", textBytes_}};
}

std::optional<Relation> Job::source(const m::Table& table, plan::Order order) {
    const plan::Node& node = table.node();
    const bool isSmall = node.bulkBytes <= mostSentBytes / 10;
    if (const auto* scan = node.as<plan::ParquetScan>()) {
        return isSent(table, scan->files) || (scan->isBuffer && isSmall) ? sent(table) : parquet(table, *scan);
    }
    if (const std::vector<plan::Part> parts = textPartsOf(table); !parts.empty()) {
        QStringList files;
        std::ranges::transform(parts, std::back_inserter(files),
                               [](const plan::Part& part) { return textOf(part)->file(); });
        // One small file is sent sooner than Millrace starts on a worker.
        return files.contains(QString()) || isSent(table, files) || (files.size() == 1 && isSmall) ? sent(table)
                                                                                                   : text(table, parts);
    }
    if (node.readsServer || node.as<plan::ServerScan>()) {
        refuse("The cluster reads files and Delta tables, and no database.");
    }
    if (const auto* scan = node.as<plan::EngineScan>(); scan != nullptr && scan->dataFiles) {
        const std::shared_ptr<const plan::DataFiles> data = scan->dataFiles();
        return data->files.isEmpty() || isSent(table, data->files) ? sent(table) : delta(table, *data);
    }
    if (node.inputs.empty()) {
        return sent(table);
    }
    const std::vector<const m::Table*> steps = rowStepsOf(table);
    if (std::ranges::any_of(steps, isExpansion)) {
        return plan::comesFromListing(table) ? eachFile(steps) : expanded(steps, order);
    }
    if (!steps.empty()) {
        return query_.relation(*rewritten_.emplace_back(withFormulasForWorkers(steps)), m::allRows, order);
    }
    if (!node.folds()) {
        refuse(node.whyNot);
    }
    if (node.as<plan::Index>() && table.column(table.width() - 1).proven.physical == PhysicalType::Decimal) {
        refuse("Spark would round an index of decimals.");
    }
    return std::nullopt;
}

bool Job::isSent(const m::Table& table, const QStringList& files) const {
    const bool isHere =
        std::ranges::any_of(files, [](const QString& file) { return platform::remoteStorageOf(file) == nullptr; });
    if (mode_ == Mode::SendsSmallFiles && isHere && table.node().bulkBytes > mostSentBytes) {
        refuseUnseen(files[0]);
    }
    return mode_ == Mode::SendsSmallFiles && isHere;
}

/// A file of this machine must be the same one there, as far as its size and its date tell.
QString Job::expected(const QString& file, bool isChecked) {
    const bool isHere = platform::remoteStorageOf(file) == nullptr;
    QString address = addressOf(file);
    if (mode_ != Mode::Explains && (isHere || isChecked)) {
        expected_ << QJsonObject{
            {"address", address},
            {"size", platform::sizeOf(file)},
            {"modified", isHere ? QJsonValue(QFileInfo(file).lastModified().toSecsSinceEpoch()) : QJsonValue()}};
    }
    return address;
}

QString Job::addView(QJsonObject view) {
    QString name = "source" + QString::number(views_.size() + 1);
    view["name"] = name;
    views_ << view;
    return name;
}

QString Job::addKernel(const QJsonObject& request) {
    QString name = "millrace" + QString::number(kernels_.size() + 1);
    kernels_[name] = request;
    return name;
}

QString Job::add(QStringList& items, const QString& sql) {
    QString name = query_.newName();
    items << sql + " AS " + name;
    return name;
}

/// `lines` is a SELECT of `line`, as `writeLines` makes it, and of the keys of the order. `hasErrors` tells, for the
/// rows and then for each column, whether it may have any.
Relation Job::parsed(const m::Table& table, const QString& lines, std::vector<Relation::Key> order,
                     const std::vector<bool>& hasErrors) {
    QStringList items;
    const auto field = [&](int position, m::Proven type) {
        return add(items, valueSql("fields[" + QString::number(position) + ']', type));
    };
    Relation rows{.fault = hasErrors[0] ? field(0, PhysicalType::Binary) : QString(), .order = std::move(order)};
    for (int i = 0; i < table.width(); ++i) {
        const m::Proven type = table.column(i).proven;
        rows.columns.push_back(
            {field((2 * i) + 1, type), type,
             hasErrors[i + 1] ? QStringList(field((2 * i) + 2, PhysicalType::Binary)) : QStringList()});
    }
    for (Relation::Key& key : rows.order) {
        key.column = add(items, key.column);
    }
    rows.name = query_.define("SELECT " + items.join(", ") + " FROM (SELECT *, split(line, ',') AS fields FROM (" +
                              lines + "))");
    return rows;
}

Relation Job::sent(const m::Table& table) {
    if (table.node().isUnbounded || table.node().bulkBytes > mostSentBytes) {
        refuse("The cluster reads CSV and Parquet files, Delta tables and the combined files of a folder. Other rows "
               "are sent to it, up to 4 MB.");
    }
    QByteArray lines;
    std::vector<bool> hasErrors(table.width() + 1);
    std::vector<m::Proven> types;
    std::ranges::transform(table.schema().columns, std::back_inserter(types), &m::Column::proven);
    const auto take = [&](const QByteArray& line) {
        const QByteArrayList fields = line.split(fieldSeparator);
        for (size_t i = 0; i < hasErrors.size(); ++i) {
            hasErrors[i] = hasErrors[i] || !fields[2 * qsizetype(i)].isEmpty();
        }
        lines += rowSeparator + line;
        if ((sentBytes_ += line.size()) > 3 * mostSentBytes) {
            refuse("Its rows are more than the 4 MB that can be sent to the cluster. Load them into a table first.");
        }
    };
    if (mode_ != Mode::Explains) {
        writeLines(table, types, take);
    }
    const QString view = addView({{"kind", "lines"}, {"lines", QString::fromLatin1(lines)}});
    Relation rows = parsed(table, "SELECT * FROM " + view + " WHERE place > 0", {{"CAST(place AS BIGINT)"}}, hasErrors);
    rows.inOrder = true;
    return rows;
}

/// Millrace on a worker takes the line of a row, and gives those that the steps make of it.
Relation Job::expanded(const std::vector<const m::Table*>& steps, plan::Order order) {
    Relation input = query_.relation(*steps.front()->node().inputs[0], m::allRows, order);
    if (!input.groupKeys.isEmpty()) {
        refuse("It expands a column within each group.");
    }
    QJsonArray inputs;
    for (const plan::Fragment& column : input.columns) {
        const plan::CellPlace place = placeInLine(int(inputs.size()), column.type);
        inputs << QJsonArray{spark::toJson(place.type), place.value, place.error, false};
    }
    QJsonObject request = writeSteps(steps);
    request["inputs"] = inputs;
    const QString made = query_.keep(input, addKernel(request) + '(' + lineSql(input) + ')');

    std::vector<Relation::Key> keys = input.order;
    keys.push_back({"place"});
    return parsed(*steps.back(),
                  query_.select(input, {"*"}, false,
                                "LATERAL VIEW posexplode(split(" + made + ", ';')) AS place, line WHERE place > 0"),
                  keys, std::vector(steps.back()->width() + 1, true));
}

/// Each row of a list of files is a task of its own, in which Millrace reads that file and runs the steps.
Relation Job::eachFile(std::vector<const m::Table*> steps) {
    while (steps.front()->node().as<plan::Filter>()) {
        steps.erase(steps.begin());
    }
    QJsonArray tasks;
    const std::vector<m::Row> listed =
        mode_ == Mode::Explains ? std::vector<m::Row>() : plan::readRows(*steps.front()->node().inputs[0]);
    for (const m::Row& row : listed) {
        FormulaWriter values;
        QJsonArray cells;
        for (const m::Lazy& cell : row) {
            cells << (!cell.error() && cell.get().is(m::Kind::Binary) ? fileOf(cell.get().binary(), tasks.isEmpty())
                                                                      : values.cell(cell));
        }
        tasks << QJsonObject{{"row", cells}};
    }
    const QString view = addView({{"kind", "files"}, {"files", tasks}, {"request", writeSteps(steps)}});
    return parsed(*steps.back(), "SELECT * FROM " + view, {{"file_index"}, {"row_index"}},
                  std::vector(steps.back()->width() + 1, true));
}

QJsonObject Job::fileOf(const m::Binary& content, bool isChecked) {
    const QString& file = content.path();
    if (file.isEmpty() || (mode_ == Mode::SendsSmallFiles && platform::remoteStorageOf(file) == nullptr)) {
        refuseUnseen(content.name());
    }
    // So it counts among the run's sources, and a change to it is noticed.
    content.open();
    expected(file, isChecked);
    textBytes_ += std::max<qint64>(content.size(), 1);
    return FormulaWriter::file(ownAddressOf(file));
}

Relation Job::parquet(const m::Table& table, const plan::ParquetScan& scan) {
    QStringList items;
    QJsonArray stored;
    QSet<QString> names;
    Relation rows{.inOrder = !scan.order};
    for (int i = 0; i < table.width(); ++i) {
        const plan::ParquetScan::Column& column = scan.columns[i];
        const m::Proven type = table.column(i).proven;
        if (!column.decoding) {
            rows.columns.push_back(
                {add(items, plan::valuesSql(column)), type,
                 column.errors ? QStringList(add(items, columnAlias(*column.errors))) : QStringList()});
            continue;
        }
        const plan::ParquetDecoding& decoding = *column.decoding;
        if (storedType(decoding.storedType).isEmpty() || column.decodingMayFail) {
            refuse("Spark does not read the Parquet column '" + decoding.name + "' as Millrace does.");
        }
        hasNamesAlike_ = hasNamesAlike_ || names.contains(decoding.name.toCaseFolded());
        names << decoding.name.toCaseFolded();
        rows.columns.push_back(
            {add(items, fromStored(columnAlias(int(stored.size())), decoding.storedType, type)), type});
        stored << QJsonArray{decoding.name, storedType(decoding.storedType)};
    }
    if (!scan.order && scan.files.size() > 1) {
        rows.order.push_back({add(items, filePositionSql(scan.files))});
    }
    rows.order.push_back({add(items, scan.order ? columnAlias(*scan.order) : "row_index")});

    rows.name = query_.define("SELECT " + items.join(", ") + " FROM " + addParquetView(scan.files, stored));
    return rows;
}

/// Without `columns`, which are pairs of a name and a type, it has those of the files.
QString Job::addParquetView(const QStringList& files, const QJsonArray& columns) {
    QJsonArray addresses;
    for (const QString& file : files) {
        if (const QString name = file.section('/', -1); name.startsWith('_') || name.startsWith('.')) {
            refuse("Spark passes over the file '" + name + "', since its name starts with _ or a full stop.");
        }
        addresses << expected(file, addresses.isEmpty());
    }
    return addView({{"kind", "parquet"}, {"files", addresses}, {"columns", columns}});
}

/// The cluster needs no library for Delta: the partition values and the deleted rows are sent along.
Relation Job::delta(const m::Table& table, const plan::DataFiles& data) {
    if (!data.refusal.isEmpty()) {
        refuse("The cluster does not read this Delta table, since " + data.refusal + '.');
    }
    QStringList items;
    QJsonArray stored;
    Relation rows{.inOrder = true};
    for (int i = 0; i < table.width(); ++i) {
        const plan::DataFiles::Column& column = data.columns[i];
        const QString type = storedType(column.storedType);
        QString value = columnAlias(int(stored.size()));
        if (column.partitionValues) {
            QStringList texts;
            for (const QString& text : *column.partitionValues) {
                texts << (text.isEmpty() ? "NULL" : dialect().text(text));
            }
            value = "CAST(" + dialect().list(texts) + " AS ARRAY<" + type + ">)[file_index]";
        } else {
            stored << QJsonArray{column.name, type};
        }
        const m::Proven proven = table.column(i).proven;
        rows.columns.push_back({add(items, fromStored(value, column.storedType, proven)), proven});
    }
    const QString ordinal = "shiftleft(CAST(file_index AS BIGINT), " + QString::number(rowBits) + ") + row_index";
    rows.order.push_back({add(items, ordinal)});
    QString from =
        "(SELECT *, " + filePositionSql(data.files) + " AS file_index FROM " + addParquetView(data.files, stored) + ')';
    QString hint;
    if (data.deletedCount > 0) {
        const QString deleted = addDeletedRows(data);
        hint = "/*+ BROADCAST(" + deleted + ") */ ";
        from += " LEFT ANTI JOIN " + deleted + " ON " + ordinal + " = CAST(line AS BIGINT)";
    }
    rows.name = query_.define("SELECT " + hint + items.join(", ") + " FROM " + from);
    return rows;
}

/// A view whose lines are their ordinals.
QString Job::addDeletedRows(const plan::DataFiles& data) {
    constexpr qint64 most = 500'000;
    if (data.deletedCount > most) {
        refuse("This Delta table has over 500,000 rows that are only marked as deleted. Purge them with REORG TABLE.");
    }
    QStringList ordinals;
    for (qsizetype file = 0; mode_ != Mode::Explains && file < data.files.size(); ++file) {
        for (const quint32 row : data.deletedRows(file)) {
            ordinals << QString::number((qint64(file) << rowBits) + row);
        }
    }
    return addView({{"kind", "lines"}, {"lines", ordinals.join(rowSeparator)}});
}

/// Millrace reads each file on a worker, since Spark's own reader differs from M's in quotes, empty fields and errors.
Relation Job::text(const m::Table& table, const std::vector<plan::Part>& parts) {
    QJsonArray tasks;
    for (const plan::Part& part : parts) {
        const QString file = textOf(part)->file();
        FormulaWriter formulas;
        QJsonArray columns;
        std::ranges::transform(part.columns, std::back_inserter(columns),
                               [&](const plan::ScalarPtr& column) { return formulas.write(*column); });
        expected(file, tasks.isEmpty());
        tasks << QJsonObject{{"file", ownAddressOf(file)}, {"format", textOf(part)->format()}, {"columns", columns}};
    }
    textBytes_ += table.node().bulkBytes;

    QStringList items;
    QJsonArray layout;
    const auto taken = [&](int column, const char* part, m::Proven type) {
        layout << QJsonArray{column, part, typeName(type)};
        return columnAlias(int(layout.size()) - 1);
    };
    Relation rows{.inOrder = true};
    for (int i = 0; i < table.width(); ++i) {
        const m::Proven type = table.column(i).proven;
        const bool mayFail = std::ranges::any_of(
            parts, [i](const plan::Part& part) { return part.columns[i]->as<plan::Scalar::Call>() != nullptr; });
        QString value = taken(i, "values", type);
        if (type == PhysicalType::Double) {
            value = QString("IF(%1, -abs(%2), %2)").arg(taken(i, "negativeZeros", PhysicalType::Logical), value);
        }
        rows.columns.push_back(
            {add(items, value), type,
             mayFail ? QStringList(add(items, taken(i, "errors", PhysicalType::Binary))) : QStringList()});
    }
    if (parts.size() > 1) {
        rows.order.push_back({add(items, "file_index")});
    }
    rows.order.push_back({add(items, "row_index")});
    rows.name = query_.define("SELECT " + items.join(", ") + " FROM " +
                              addView({{"kind", "text"}, {"files", tasks}, {"columns", layout}}));
    return rows;
}

/// A function of Spark hands a line for each row to Millrace, and gets one back.
QString Job::kernel(Relation& over, const plan::KernelCall& call) {
    FormulaWriter formulas;
    QJsonArray inputs;
    QStringList fields(call.arguments.size());
    for (const plan::CellPlace& place : call.inputs) {
        inputs << QJsonArray{spark::toJson(place.type), place.value, place.error, place.isList};
        fields[place.value] = fieldSql(call.arguments[place.value], place.type, place.isList);
        if (place.error >= 0) {
            fields[place.error] = fieldSql(call.arguments[place.error], PhysicalType::Binary);
        }
    }
    const QJsonObject body = formulas.write(*call.body);
    const QString name = addKernel({{"formula", body},
                                    {"functions", formulas.functions()},
                                    {"inputs", inputs},
                                    {"result", spark::toJson(call.result)},
                                    {"givesList", call.givesList}});

    const QString line =
        query_.keep(over, name + (fields.isEmpty() ? "('')" : "(concat_ws(',', " + fields.join(", ") + "))"));
    return query_.keep(over,
                       dialect().cell(valueSql("substring_index(" + line + ", ',', 1)", call.result, call.givesList),
                                      valueSql("substring_index(" + line + ", ',', -1)", PhysicalType::Binary)));
}

} // namespace millrace::spark
