#include "runtime/load/fastcopy/fast_copy.h"

#include "runtime/connectors/delta/types.h"
#include "runtime/connectors/parquet/metadata.h"
#include "runtime/load/fastcopy/copy_check.h"
#include "runtime/load/fastcopy/csv_pipelines.h"
#include "runtime/load/fastcopy/footers.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/duckdb/parquet_scan.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/parallel.h"
#include "runtime/query/plan/step_trace.h"
#include "runtime/values/context/trace.h"

namespace millrace::fastcopy {
namespace {

using m::PhysicalType;
using Type = parquet::Column::Type;

parquet::Column columnFor(const QString& name, m::Proven physicalType) {
    constexpr int engineDigits = 38;
    static const std::map<PhysicalType, Type> types = {
        {PhysicalType::Null, Type::Logical},  {PhysicalType::Logical, Type::Logical},
        {PhysicalType::Double, Type::Double}, {PhysicalType::Decimal, Type::Decimal},
        {PhysicalType::Text, Type::Text},     {PhysicalType::Date, Type::Date}};
    const auto found = types.find(physicalType.physical);
    return {name.toStdString(), found == types.end() ? Type::Integer : found->second, engineDigits, physicalType.scale};
}

/// It is the copies that are checked, since the files themselves may still change.
QStringList checkedCopies(const Originals& originals, const QString& prefix, const std::shared_ptr<Engine>& engine) {
    const QStringList& files = originals.files;
    // They wait for the disk, so this does not go by cores.
    constexpr qsizetype mostThreads = 8;
    QStringList copies;
    for (qsizetype i = 0; i < files.size(); ++i) {
        copies << prefix + QString::number(i) + ".parquet";
    }
    std::atomic<qsizetype> next = 0;
    m::runInEngineTurn(int(std::min(files.size(), mostThreads)), [&](const std::stop_token& stop) {
        for (qsizetype i = 0; !stop.stop_requested() && (i = next++) < files.size();) {
            m::checkCancelled();
            platform::copyHere(files[i], copies.at(i), m::checkCancelled);
            parquet::checkPages(copies.at(i), files[i]);
        }
    });
    parquet::checkValues(copies, files, originals.fields, engine);
    return copies;
}

qint64 sizeOf(const QStringList& files) {
    qint64 bytes = 0;
    for (const QString& file : files) {
        bytes += platform::sizeOf(file);
    }
    return bytes;
}

plan::StagedTable stageOriginals(const m::Table& table, const Originals& originals, const QString& prefix,
                                 const std::shared_ptr<Engine>& engine) {
    plan::StagedTable staged{table.schema(), *plan::partsOf(table).front().source->node().as<plan::ParquetScan>()};
    staged.scan.files = checkedCopies(originals, prefix, engine);
    staged.scan.owner = {};
    staged.scan.alike = true;
    for (const plan::ExportedFile& file : parquet::describe(staged.scan.files, engine)) {
        staged.rows += file.rows;
        staged.bytes += file.bytes;
    }
    return staged;
}

std::optional<plan::StagedTable> stageCsv(const m::Table& table, const QString& prefix) {

    const int width = table.width();
    CsvCopy copy{plan::partsOf(table), {}, prefix, true};
    std::vector<m::Proven> physicalTypes;
    for (int i = 0; i < width; ++i) {
        physicalTypes.push_back(table.column(i).proven);
        copy.columns.push_back(columnFor(plan::columnAlias(i), physicalTypes.back()));
    }
    const Piped piped = canPipe(copy.parts, physicalTypes) ? pipe(copy) : Piped();
    if (piped.files.isEmpty()) {
        return std::nullopt;
    }
    plan::ParquetScan scan{.files = piped.files, .width = 2 * width + 1, .order = 2 * width, .alike = true};
    for (int i = 0; i < width; ++i) {
        scan.columns.push_back({i, piped.hasErrors[i] ? std::optional(width + i) : std::nullopt});
    }
    return plan::StagedTable{table.schema(), scan, piped.rows, sizeOf(piped.files)};
}

} // namespace

std::optional<Originals> Originals::of(const m::Table& table, const std::shared_ptr<Engine>& engine) {
    const QStringList files = plan::unchangedFiles(table);
    Originals originals{files, files.isEmpty() ? std::vector<delta::Field>() : parquet::commonFields(files, engine)};
    // A file may say elsewhere than in its schema that a column holds other values, such as durations.
    const auto isAsStored = [](const delta::Field& field, const m::Column& column) {
        const auto mapping = delta::mappingOf(field.type);
        return mapping && mapping->proven == column.proven;
    };
    const bool same = !files.isEmpty() && std::ranges::equal(originals.fields, table.schema().columns, isAsStored);
    return same ? std::optional(std::move(originals)) : std::nullopt;
}

std::vector<plan::ExportedFile> copyOriginals(const Originals& originals, const QString& prefix,
                                              const std::shared_ptr<Engine>& engine) {
    const QStringList copies = checkedCopies(originals, prefix, engine);
    std::ranges::for_each(copies, parquet::declareTimestampsUtc);
    return parquet::describe(copies, engine);
}

Written exportCsv(const m::Table& table, const std::vector<delta::Field>& fields, const QString& prefix,
                  const std::shared_ptr<Engine>& engine) {
    CsvCopy copy{plan::partsOf(table), {}, prefix};
    std::vector<m::Proven> physicalTypes;
    for (const delta::Field& field : fields) {
        const delta::TypeMapping mapping = delta::mappingOf(field).value();
        if (QStringList({"byte", "short", "integer", "float"}).contains(field.type) ||
            mapping.proven == PhysicalType::Time) {
            return std::nullopt;
        }
        physicalTypes.push_back(mapping.proven);
        parquet::Column& column = copy.columns.emplace_back(columnFor(field.name, mapping.proven));
        column.type = mapping.proven == PhysicalType::DateTime ? Type::Timestamp : column.type;
        column.precision = mapping.precision;
    }
    if (!canPipe(copy.parts, physicalTypes)) {
        return std::nullopt;
    }
    const Piped piped = pipe(copy);
    if (std::ranges::count(piped.hasErrors, true) > 0) {
        plan::raiseFirstCellError(table);
        throw Failure("A source changed while it was being read. Refresh again.");
    }
    return parquet::describe(piped.files, engine);
}

void noteCopiedRows(const m::Table& table, qint64 rows) {
    if (m::Trace* trace = m::stepTrace()) {
        plan::noteRows(*trace, table.node(), rows);
        plan::noteFoldedSteps(*trace, table.node(), false);
    }
}

std::optional<plan::StagedTable> stage(const m::Table& table, const QString& prefix,
                                       const std::shared_ptr<Engine>& engine) {
    if (!plan::hasPlainTypes(table)) {
        return std::nullopt;
    }
    const std::optional<Originals> originals = Originals::of(table, engine);
    std::optional<plan::StagedTable> staged =
        originals ? stageOriginals(table, *originals, prefix, engine) : stageCsv(table, prefix);
    if (staged) {
        noteCopiedRows(table, staged->rows);
    }
    return staged;
}

} // namespace millrace::fastcopy
