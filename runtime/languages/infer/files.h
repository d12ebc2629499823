#pragma once

#include "runtime/languages/infer/proposal.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/values/table.h"

namespace millrace::infer {

/// Reads files with the same M that the query will have. While it lives, its host is this thread's.
class Files {
public:
    explicit Files(const Context& context);

    /// The extensions in a folder, in lower case: those of known formats first, and then the commonest.
    QStringList extensionsIn(const QString& folder);

    /// The absolute paths of the files that an import reads.
    QStringList pathsOf(const sources::Import& import);

    /// The sheets and tables of a workbook, or the lists in a document, the likeliest first.
    std::vector<sources::Part> partsOf(const sources::Import& import, const QString& path);

    /// The table of one file, before any row is taken as the header.
    m::TableRef open(const sources::Import& import, const QString& path);

    const std::shared_ptr<Engine>& engine() { return evaluator_.host().engine; }

private:
    m::Value evaluate(const sources::Recipe& recipe);

    m::Evaluator evaluator_;
    m::Value library_;
};

} // namespace millrace::infer
