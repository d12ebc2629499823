#pragma once

#include "tests/runtime/support/loading.h"

namespace millrace::test {

/// "2024-01: 2, 2024-02: unchanged": the rows that each partition of T wrote, or else its status. Errors, if any.
inline QString partitionsIn(const RunRecord& run) {
    QStringList parts;
    for (const EvaluationRecord* each : inQueryOrder(run)) {
        if (each->partition) {
            parts << QString(*each->partition).remove("T - ") + ": " +
                         (each->status == Status::Succeeded ? QString::number(each->rowsWritten)
                                                            : toString(each->status));
        }
    }
    return errorsOf(run).isEmpty() ? parts.join(", ") : errorsOf(run);
}

/// In `json`, ' stands for ".
inline void partition(const TestWorkspace& workspace, const QString& json) {
    configure(workspace, "'queries': {'T': {'partitions': " + json + "}}");
}

/// M for the files of the folder "in", which have these columns.
inline QString combined(const QString& types) {
    return R"(Table.TransformColumnTypes(Table.Combine(List.Transform(Folder.Files("in")[Content],
              each Table.PromoteHeaders(Csv.Document(_)))), )" +
           types + ')';
}

} // namespace millrace::test
