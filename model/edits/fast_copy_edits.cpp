#include "model/edits/fast_copy_edits.h"

#include "model/dataflow/metadata.h"
#include "model/edits/attribute_edits.h"
#include "model/edits/query_edits.h"

namespace millrace {

Dataflow withFastCopyRequired(const Dataflow& dataflow, const QString& query, bool required) {
    if (dataflow.query(query).requiresFastCopy == required) {
        return dataflow;
    }
    return withQueryAttribute(dataflow, query, {"StagingDefinition"},
                              required ? R"(StagingDefinition = [Kind = "FastCopy", Required = true])" : "");
}

Dataflow withSplit(const Dataflow& dataflow, const QString& query, const QString& step) {
    const QString part = dataflow.uniqueQueryName(query + " staged");
    Dataflow split = withPreviousExtracted(dataflow, query, step, part);
    split = withFastCopyRequired(split, part, dataflow.query(query).requiresFastCopy);
    return withFastCopyRequired(split, query, false);
}

} // namespace millrace
