#include "runtime/languages/check/check.h"

#include "model/dataflow/address.h"
#include "model/dataflow/upserts.h"
#include "model/m/references.h"
#include "model/m/walk.h"
#include "model/schedule/work.h"
#include "runtime/connectors/fabric/resolving.h"
#include "runtime/connectors/objects/store_file.h"
#include "runtime/languages/check/attention.h"
#include "runtime/languages/check/lost_keys.h"
#include "runtime/languages/m/standard.h"
#include "runtime/query/evaluator/compiler.h"
#include "runtime/query/evaluator/lacking.h"

#include <QDir>

namespace millrace {
namespace {

using Severity = Problem::Severity;

class Checker {
public:
    explicit Checker(const Dataflow& dataflow) : dataflow_(dataflow) {}

    std::vector<Problem> run() {
        const std::vector<Settings::UnusedKey> unusedKeys = dataflow_.settings().unusedKeys(dataflow_.queries());
        for (const Settings::UnusedKey& unused : unusedKeys) {
            problems_.push_back({Severity::Warning, unused.message, unused.location});
        }
        for (const Query& query : dataflow_.queries()) {
            checkNames(query);
            checkChecks(query);
            const QString missed = whyKeysAreMissed(*dataflow_.document(), unusedKeys, query);
            for (const Destination& destination : query.destinations) {
                if (destination.unsupported.isEmpty()) {
                    checkTable(query, destination);
                } else {
                    report(destination.unsupported == missed ? Severity::Error : Severity::Warning,
                           destination.unsupported, query.value->span);
                }
            }
        }
        checkNeeds();
        checkCycles();
        std::ranges::stable_sort(problems_, {}, [](const Problem& problem) {
            return std::pair(problem.location.line, problem.location.column);
        });
        return std::move(problems_);
    }

private:
    void report(Severity severity, const QString& message, syntax::Span span) {
        problems_.push_back({severity, message, dataflow_.document()->locate(span.begin)});
    }

    bool resolves(const syntax::Reference& reference) const {
        if (reference.section) {
            return *reference.section == dataflow_.document()->section()->name.text && dataflow_.find(reference.name);
        }
        return m::standardLibrary().find(reference.name) || dataflow_.find(reference.name);
    }

    void checkNames(const Query& query) {
        for (const syntax::Reference& reference : syntax::outerReferences(*query.value)) {
            if (!resolves(reference)) {
                const QString name = reference.section ? *reference.section + '!' + reference.name : reference.name;
                report(m::isKnownButLacking(name) ? Severity::Warning : Severity::Error,
                       m::unknownName(name).fields().message.text(), reference.span);
            }
        }
    }

    void checkChecks(const Query& query) {
        for (const Check& check : query.checks) {
            for (const QString& name : check.names()) {
                if (dataflow_.find(name) == nullptr && m::standardLibrary().find(name) == nullptr) {
                    report(Severity::Error,
                           "The check \"" + check.text() + "\" names \"" + name + "\", which does not exist.",
                           query.value->span);
                }
            }
        }
    }

    void checkTable(const Query& query, const Destination& destination) {
        const std::optional<Address> address = addressOf(dataflow_, destination, query.name);
        if (!address || destination.kind != Destination::Kind::DeltaTable) {
            return;
        }
        try {
            if (const std::optional<Item> store =
                    fabric::findItem(dataflow_.workspace(), address->kind, address->store)) {
                refuseLostKeys(dataflow_,
                               QDir::cleanPath(store->folder + "/Tables/" + address->schema + '/' + address->table));
            }
        } catch (const Failure& failure) {
            if (!failure.location().file.isEmpty()) {
                return reportOnce(failure);
            }
            report(Severity::Error, failure.message(), query.value->span);
        }
    }

    void checkNeeds() {
        for (const Requirement& each : requirementsOf(dataflow_)) {
            if (each.kind <= Requirement::Kind::Workbook && !each.isMet(dataflow_)) {
                report(Severity::Warning, each.advice(), each.span);
            }
        }
        for (const Need& need : needsOf(dataflow_)) {
            if (!fabric::isMet(dataflow_.workspace(), need)) {
                report(Severity::Warning, fabric::unboundText(need.kind, need.id), need.span);
            } else if (need.kind) {
                checkStoreFile(fabric::requireItem(dataflow_.workspace(), *need.kind, need.id).folder);
            }
        }
    }

    void checkStoreFile(const QString& store) {
        try {
            objects::StoreFile::of(store);
        } catch (const Failure& failure) {
            reportOnce(failure);
        }
    }

    void reportOnce(const Failure& failure) {
        const auto isSame = [&](const Problem& problem) {
            return problem.message == failure.message() && problem.location.file == failure.location().file;
        };
        if (std::ranges::none_of(problems_, isSame)) {
            problems_.push_back({Severity::Error, failure.message(), failure.location()});
        }
    }

    /// Whether a refresh could be planned. Reports the cycle if not, unless that was done already.
    bool canPlan(const Dataflow& dataflow, const QStringList& only) {
        try {
            planJobs(dataflow, only);
            return true;
        } catch (const Failure& cycle) {
            reportOnce(cycle);
            return false;
        }
    }

    // A refresh plans only what it loads, so the other queries are staged to bring them in. One that names itself is
    // left as it is, since it may be a recursive function.
    void checkCycles() {
        Dataflow staged = dataflow_;
        for (const Query& query : dataflow_.queries()) {
            if (query.role == Query::Role::Data && !query.staged && !query.namesItself) {
                staged = staged.withStaging(query.name, true);
            }
        }
        if (canPlan(staged, {})) {
            return;
        }
        for (const Query& query : staged.queries()) {
            if (query.staged) {
                canPlan(staged, {query.name});
            }
        }
    }

    const Dataflow& dataflow_;
    std::vector<Problem> problems_;
};

} // namespace

QString Problem::toString() const {
    return Failure((severity == Severity::Error ? "error: " : "warning: ") + message, location).toString();
}

std::vector<Problem> checkDataflow(const Dataflow& dataflow) {
    return Checker(dataflow).run();
}

std::vector<Problem> checkDataflow(const QString& folder) {
    try {
        return checkDataflow(Dataflow::load(folder));
    } catch (const Failure& failure) {
        return {{Severity::Error, failure.message(), failure.location()}};
    }
}

} // namespace millrace
