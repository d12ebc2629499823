#include "runtime/query/tables/combined_files.h"

#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/text_source.h"
#include "runtime/query/tables/cluster_reader.h"
#include "runtime/query/tables/lineage.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"
#include "runtime/values/context/context.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/function.h"
#include "runtime/values/record.h"

namespace millrace::plan {
namespace {

const Rows* listingOf(const m::Table& table) {
    const Node* node = &table.node();
    while (node->inputs.size() == 1) {
        node = &node->inputs[0]->node();
    }
    return node->as<Rows>() && node->as<Rows>()->listsFiles ? node->as<Rows>() : nullptr;
}

bool isSmall(const Rows& listing) {
    constexpr qint64 leastBytes = 1'000'000;
    qint64 bytes = 0;
    for (auto file = listing.rows.begin(); file != listing.rows.end() && bytes < leastBytes; ++file) {
        const m::Lazy& content = file->front();
        bytes += !content.error() && content.get().is(m::Kind::Binary) && !content.get().binary().path().isEmpty()
                     ? content.get().binary().size()
                     : 0;
    }
    return bytes < leastBytes;
}

/// Whether a cluster can make it with its scans, and steps that fold.
bool isScanned(const m::Table& table) {
    bool holds = true;
    walk(table.node(), [&](const Node& node) {
        const auto* text = node.as<TextScan>();
        return holds = holds && (text != nullptr ? !text->source->file().isEmpty()
                                                 : node.as<ParquetScan>() || (node.folds() && !node.inputs.empty()));
    });
    return holds;
}

bool hasRows(const m::Table& table) {
    const Node* node = &table.node();
    while (node->as<Project>()) {
        node = &node->inputs[0]->node();
    }
    const auto* scan = node->as<ParquetScan>();
    return (scan && scan->hasRows) || !firstRow(table).empty();
}

QString fileNameIn(const m::Record& file) {
    const m::Lazy* name = file.find("Source.Name") != nullptr ? file.find("Source.Name") : file.find("Name");
    return name != nullptr && !name->error() && name->get().is(m::Kind::Text) ? name->get().text() : QString();
}

/// Empty if the tables in these columns can be read to their ends. An error in a cell is that row's, and not the
/// file's.
QString problemOf(const m::Record& file, const QStringList& columns) {
    try {
        for (const QString& column : columns) {
            if (const m::Value& content = file.field(column).get(); content.is(m::Kind::Table)) {
                Row row;
                for (const RowCursor next = content.table().open(); next(row);) {
                    m::checkCancelled();
                }
            }
        }
        return {};
    } catch (const m::Error& error) {
        return error.toString();
    }
}

const m::FunctionMaker namingFile("naming a file", [](m::Arguments) {
    const auto naming = [](m::Arguments given) {
        try {
            return given[0].function()(given[1]);
        } catch (const m::Error& error) {
            throw error.inFile(fileNameIn(given[1].record()));
        }
    };
    return m::makeFunction(m::Signature::of({"function", "file"}), naming);
});

struct FileColumns {
    QString file;
    QStringList names;
};

void warnOfUnlikeFiles(const std::vector<FileColumns>& files, const QStringList& fields) {
    if (files.size() == 1 && !fields.isEmpty() &&
        std::ranges::none_of(fields, [&](const QString& name) { return files[0].names.contains(name); })) {
        m::warn(QString("The file '%1' has the columns %2, and none of those that are expanded.")
                    .arg(files[0].file, files[0].names.join(", ")));
    }
    for (const auto& [file, names] : files) {
        const FileColumns& first = files.front();
        if (std::ranges::none_of(names, [&](const QString& name) { return first.names.contains(name); })) {
            m::warn(QString("The file '%1' has the columns %2, where '%3' has %4. Its delimiter or its header may be "
                            "another.")
                        .arg(file, names.join(", "), first.file, first.names.join(", ")));
            return;
        }
    }
}

TableRef partFor(const Row& file, int nameColumn, int column, const QStringList& fields, std::vector<Output> outputs,
                 std::vector<FileColumns>& found) {
    // A file without rows still gives one, of nulls.
    bool empty = true;
    const auto [content, origin] = traceToFile([&] {
        const m::Value& value = file[column].get();
        empty = value.isNull() || !hasRows(value.table());
        return value.isNull() ? makeTable(Schema(), std::vector<Row>()) : &value.table();
    });
    const TableRef rows = empty ? makeTable(Schema(), std::vector<Row>(1)) : content;
    if (!empty && rows->width() > 0) {
        const m::Lazy& name = file[nameColumn];
        found.push_back(
            {name.error() || !name.get().is(m::Kind::Text) ? QString() : name.get().text(), rows->names()->list()});
    }
    auto field = fields.begin();
    for (Output& output : outputs) {
        if (const auto* outer = output.value->as<Scalar::Cell>()) {
            output.value = constant(file[outer->column]);
        } else if (const int position = rows->names()->find(*field++); position >= 0) {
            output.value = cell(position);
        }
    }
    return withOrigin(*project(*rows, outputs), origin);
}

} // namespace

bool comesFromListing(const m::Table& table) {
    return listingOf(table) != nullptr;
}

TableRef sampleForWorkers(const m::Table& files, int column) {
    const Rows* listing = listingOf(files);
    // What partitions go by is learnt from reading each file here.
    if (m::host().cluster == nullptr || listing == nullptr || m::keepsReadings() || isSmall(*listing)) {
        return {};
    }
    // The engine and the other cores would each take many files at once.
    const QScopedValueRollback rowWise(m::host().folding, m::Folding::Auto);
    const QScopedValueRollback alone(m::host().usesIdleCores, false);
    return readingHere([&]() -> TableRef {
        const std::vector<Row> first = readRows(files, 1);
        const m::Value sample = first.empty() ? m::Value() : first[0][column].get();
        return sample.is(m::Kind::Table) && !isScanned(sample.table()) ? &sample.table() : nullptr;
    });
}

ScalarPtr eachOf(const m::Table& table, const m::Value& function) {
    if (table.names()->find("Content") < 0 || !comesFromListing(table)) {
        return each(function);
    }
    return call(namingFile({}), {constant(function), makeScalar(Scalar::Whole{})});
}

TableRef withoutBadFiles(const m::Table& table, const QStringList& columns) {
    // The list of files is read several times, and each file is tried once.
    const auto isSound = [columns, problems = std::make_shared<QHash<QString, QString>>()](m::Arguments given) {
        const m::Record& file = given[0].record();
        const m::Value folder = file.valueOr("Folder Path", "");
        const QString path = folder.text() + fileNameIn(file);
        if (path.isEmpty() || !problems->contains(path)) {
            problems->insert(path, problemOf(file, columns));
        }
        const QString problem = problems->value(path);
        if (!problem.isEmpty()) {
            m::observer().setsFileAside(path, problem);
        }
        return m::Value(problem.isEmpty());
    };
    return filter(table, each(m::makeFunction(m::Signature::of({"file"}), isSound)));
}

TableRef combinedFiles(const m::Table& table, int column, const QStringList& fields,
                       const std::vector<Output>& outputs) {
    if (!comesFromListing(table)) {
        return {};
    }
    std::vector<TableRef> parts;
    std::vector<FileColumns> found;
    const int nameColumn = std::max({table.names()->find("Name"), table.names()->find("Source.Name"), 0});
    try {
        if (sampleForWorkers(table, column)) {
            return {};
        }
        for (const Row& file : readRows(table)) {
            parts.push_back(partFor(file, nameColumn, column, fields, outputs, found));
        }
    } catch (const m::Error&) {
        // Row by row, the error is raised where it belongs: when the rows of that file are reached.
        return {};
    }
    if (parts.empty() && listingOf(table)->isShare) {
        return {};
    }
    // Where the columns come from the files, the result would have none of them, and still replace a table.
    if (parts.empty() && fields.isEmpty()) {
        throw m::Error("DataSource.NotFound",
                       "There is no file to combine: none in the folder is kept, or none of them has any rows.");
    }
    if (parts.empty()) {
        m::warn("There is no file to combine, so the result has no rows.");
    }
    warnOfUnlikeFiles(found, fields);
    return parts.empty() ? nullptr : append(parts);
}

} // namespace millrace::plan
