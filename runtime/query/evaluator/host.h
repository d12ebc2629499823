#pragma once

#include "runtime/values/context/context.h"

#include <QString>

#include <memory>

namespace millrace {
class Engine;
class EngineTurn;
} // namespace millrace

namespace millrace::plan {
class ClusterReader;
}

namespace millrace::m {

class CodeCache;
class Evaluator;
class Library;

enum class Folding : std::uint8_t {
    Never,
    Auto,   ///< Where the data is big enough to repay a statement's start-up.
    Always, ///< Also on tiny tables, so that tests reach the folded path.
};

/// The terms on which an evaluation reaches data sources. Only connectors look inside.
class SourceAccess {
public:
    virtual ~SourceAccess() = default;

    /// The same terms for one query, whose evaluators share what it has open. Itself, if it is a query's already.
    virtual std::shared_ptr<SourceAccess> forQuery() = 0;
};

/// What an evaluation knows of the world around it.
struct Host : Context {
    const Library* library = nullptr;
    QString folder;   ///< Relative paths and stores resolve against it.
    QString workbook; ///< What Excel.CurrentWorkbook reads. May be empty.
    Folding folding = Folding::Auto;
    std::shared_ptr<Engine> engine;
    std::shared_ptr<SourceAccess> access; ///< Without it, no server can be reached.

    /// While a destination is being found, a table need not exist and is never read.
    bool seeksDestination = false;

    /// If set, reading more than the first rows of a file throws plan::ScanForbidden.
    bool forbidsScans = false;

    /// Set while a plan is made for a cluster. Big files are then left to it.
    plan::ClusterReader* cluster = nullptr;

    /// Under Fast Copy, a database table is read over several connections.
    bool readsInRanges = false;

    /// Whether slow rows of a pure step may be computed on other cores.
    bool usesIdleCores = true;

    Evaluator* evaluator = nullptr;
    CodeCache* code = nullptr;
    std::weak_ptr<EngineTurn> turn; ///< Only for the two functions below.

    /// An absolute path for one that M gives. Raises an error for a path of Windows that is mapped to no folder.
    QString resolve(const QString& path) const;
};

/// The host of the evaluation that this thread is working for. It is for the code that runs plans, which a lazy value
/// starts long after any call that could have passed it. A library function is given the host, and other code is given
/// the part of it that it needs.
inline Host& host() {
    return static_cast<Host&>(*currentContext);
}

/// Waits for a place among the engine's heavy statements, and holds it until the result is dropped.
[[nodiscard]] std::shared_ptr<void> takeEngineTurn(Host& host);

/// For the current evaluation, while it waits or works row by row: another may have its turn until the result is
/// dropped.
[[nodiscard]] std::shared_ptr<void> lendEngineTurn();

} // namespace millrace::m
