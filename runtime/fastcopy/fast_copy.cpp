#include "runtime/fastcopy/fast_copy.h"

#include "runtime/delta/types.h"
#include "runtime/fastcopy/csv_pipelines.h"
#include "runtime/m/crew.h"
#include "runtime/m/host.h"
#include "runtime/parquet/check.h"
#include "runtime/parquet/footers.h"
#include "runtime/parquet/metadata.h"
#include "runtime/platform/files.h"

namespace millrace::fastcopy {
namespace {

using plan::Storage;
using Type = parquet::Column::Type;

parquet::Column columnFor(const QString& name, plan::Proven storage) {
    constexpr int engineDigits = 38;
    static const std::map<Storage, Type> types = {{Storage::Null, Type::Logical},  {Storage::Logical, Type::Logical},
                                                  {Storage::Double, Type::Double}, {Storage::Decimal, Type::Decimal},
                                                  {Storage::Text, Type::Text},     {Storage::Date, Type::Date}};
    const auto found = types.find(storage.storage);
    return {name.toStdString(), found == types.end() ? Type::Integer : found->second, engineDigits, storage.scale};
}

/// It is the copies that are checked, since the files themselves may still change.
QStringList checkedCopies(const Originals& originals, const QString& prefix) {
    const QStringList& files = originals.files;
    // They wait for the disk, so this does not go by cores.
    constexpr qsizetype mostThreads = 8;
    QStringList copies;
    for (qsizetype i = 0; i < files.size(); ++i) {
        copies << prefix + QString::number(i) + ".parquet";
    }
    std::atomic<qsizetype> next = 0;
    m::runHeavyCrew(int(std::min(files.size(), mostThreads)), [&](const std::stop_token& stop) {
        for (qsizetype i = 0; !stop.stop_requested() && (i = next++) < files.size();) {
            m::checkCancelled();
            platform::cloneFile(files[i], copies.at(i), m::checkCancelled);
            parquet::checkPages(copies.at(i), files[i]);
        }
    });
    parquet::checkValues(copies, files, originals.fields);
    return copies;
}

qint64 sizeOf(const QStringList& files) {
    qint64 bytes = 0;
    for (const QString& file : files) {
        bytes += QFileInfo(file).size();
    }
    return bytes;
}

plan::StagedTable stageOriginals(const m::Table& table, const Originals& originals, const QString& prefix) {
    plan::StagedTable staged{table.schema(), *partsOf(table).front().source->node().as<plan::ParquetScan>()};
    staged.scan.files = checkedCopies(originals, prefix);
    staged.scan.owner = {};
    staged.scan.alike = true;
    for (const plan::ExportedFile& file : parquet::describe(staged.scan.files)) {
        staged.rows += file.rows;
        staged.bytes += file.bytes;
    }
    return staged;
}

std::optional<plan::StagedTable> stageCsv(const m::Table& table, const QString& prefix) {
    const auto name = [](int position) { return "p" + QString::number(position); };
    const int width = table.width();
    CsvCopy copy{partsOf(table), {}, prefix, true};
    std::vector<plan::Proven> storages;
    for (int i = 0; i < width; ++i) {
        storages.push_back(table.column(i).proven);
        copy.columns.push_back(columnFor(name(i), storages.back()));
    }
    const Piped piped = canPipe(copy.parts, storages) ? pipe(copy) : Piped();
    if (piped.files.isEmpty()) {
        return std::nullopt;
    }
    plan::ParquetScan scan{.files = piped.files, .width = 2 * width + 1, .order = name(2 * width), .alike = true};
    for (int i = 0; i < width; ++i) {
        scan.columns.push_back({name(i), piped.hasErrors[i] ? name(width + i) : QString()});
    }
    return plan::StagedTable{table.schema(), scan, piped.rows, sizeOf(piped.files)};
}

} // namespace

std::optional<Originals> Originals::of(const m::Table& table) {
    const QStringList files = unchangedFiles(table);
    Originals originals{files, files.isEmpty() ? std::vector<delta::Field>() : parquet::commonFields(files)};
    // A file may say elsewhere than in its schema that a column holds other values, such as durations.
    const auto isAsStored = [](const delta::Field& field, const plan::Column& column) {
        const auto mapping = delta::mappingOf(field.type);
        return mapping && mapping->storage == column.proven;
    };
    const bool same = !files.isEmpty() && std::ranges::equal(originals.fields, table.schema().columns, isAsStored);
    return same ? std::optional(std::move(originals)) : std::nullopt;
}

std::vector<plan::ExportedFile> copyOriginals(const Originals& originals, const QString& prefix) {
    const QStringList copies = checkedCopies(originals, prefix);
    std::ranges::for_each(copies, parquet::declareTimestampsUtc);
    return parquet::describe(copies);
}

Written exportCsv(const m::Table& table, const std::vector<delta::Field>& fields, const QString& prefix) {
    CsvCopy copy{partsOf(table), {}, prefix};
    std::vector<plan::Proven> storages;
    for (const delta::Field& field : fields) {
        const delta::TypeMapping mapping = delta::mappingOf(field).value();
        if (QStringList({"byte", "short", "integer", "float"}).contains(field.type) ||
            mapping.storage == Storage::Time) {
            return std::nullopt;
        }
        storages.push_back(mapping.storage);
        parquet::Column& column = copy.columns.emplace_back(columnFor(field.name, mapping.storage));
        column.type = mapping.storage == Storage::DateTime ? Type::Timestamp : column.type;
        column.precision = mapping.precision;
    }
    if (!canPipe(copy.parts, storages)) {
        return std::nullopt;
    }
    const Piped piped = pipe(copy);
    if (std::ranges::count(piped.hasErrors, true) > 0) {
        plan::raiseFirstCellError(table);
        throw Failure("A source changed while it was being read. Refresh again.");
    }
    return parquet::describe(piped.files);
}

std::optional<plan::StagedTable> stage(const m::Table& table, const QString& prefix) {
    if (!plan::hasPlainTypes(table)) {
        return std::nullopt;
    }
    const std::optional<Originals> originals = Originals::of(table);
    return originals ? stageOriginals(table, *originals, prefix) : stageCsv(table, prefix);
}

} // namespace millrace::fastcopy
