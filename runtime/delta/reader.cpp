#include "runtime/delta/reader.h"

#include "runtime/delta/log.h"
#include "runtime/delta/types.h"
#include "runtime/m/host.h"
#include "runtime/m/library/library.h"
#include "runtime/plan/operations.h"
#include "runtime/plan/rows.h"
#include "runtime/plan/spine.h"
#include "runtime/sources/parquet.h"
#include "runtime/sources/stamps.h"

namespace millrace::delta {

plan::TableRef readTable(const QString& folder) {
    const m::Stamps origin = stampOf(Readable::Table, folder);
    const Snapshot snapshot = Snapshot::read(folder, m::host().engine);
    if (!snapshot.exists()) {
        throw Failure("There is no Delta table in '" + folder + "'.");
    }
    return plan::withOrigin(*readFiles(snapshot, snapshot.dataFiles(), snapshot.filesAreAlike()), origin);
}

plan::TableRef readFiles(const Snapshot& table, const QStringList& files, bool alike) {
    const plan::TableRef stored =
        files.isEmpty() ? plan::makeTable(plan::Schema(), std::vector<plan::Row>()) : readParquet(files, alike);
    std::vector<plan::Output> outputs;
    for (const Field& field : table.fields) {
        plan::Output& output = outputs.emplace_back(plan::nullOutput(field.name));
        if (const auto mapping = mappingOf(field.type)) {
            output.type = m::nullableType(m::Library::standard()[mapping->mType]);
        }
        if (const int position = stored->names()->find(field.name); position >= 0) {
            output.value = plan::cell(position);
        }
    }
    return plan::project(*stored, outputs);
}

} // namespace millrace::delta
