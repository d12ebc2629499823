#include "runtime/load/lineage/places.h"

#include "model/dataflow/source_expressions.h"
#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/fabric/staged_copy.h"
#include "runtime/connectors/registry.h"
#include "runtime/languages/m/queries.h"
#include "runtime/load/destinations/load.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/values/context/observer.h"

#include <QRegularExpression>
#include <QUrl>

#include <filesystem>

namespace millrace {
namespace {

bool isSource(const QString& function) {
    // Never destroyed, as a library's functions never are.
    static const m::Library* const sources = [] {
        auto* library = new m::Library;
        for (const Connector& connector : connectors()) {
            connector.addFunctions(*library);
        }
        return library;
    }();
    return sources->find(function) != nullptr;
}

/// Ends an evaluation at the first place that it comes to.
class FirstPlace final : public m::Observer {
public:
    struct Reached : std::exception {
        explicit Reached(QString where) : place(std::move(where)) {}

        QString place;
    };

    void warns(const QString& /*text*/) override {}
    void readsPlace(const QString& place) override { throw Reached(place); }
};

/// Empty if it leads to none.
QString placeOf(const QString& expression, m::Evaluator& evaluator, const m::Value& library) {
    try {
        evaluator.evaluateText(expression, library);
    } catch (const FirstPlace::Reached& reached) {
        return resolvedPlace(reached.place);
    } catch (const Failure& failure) {
        return failure.missingAccess().source;
    } catch (const m::Error&) {
        return {};
    }
    return {};
}

} // namespace

QString resolvedPlace(const QString& place) {
    if (!place.startsWith('/')) {
        return place;
    }
    std::error_code error;
    const std::filesystem::path real = std::filesystem::weakly_canonical(place.toStdString(), error);
    return error ? place : QDir::cleanPath(QString::fromStdString(real.string())) + (place.endsWith('/') ? "/" : "");
}

QString placeText(const QString& workspace, const QString& place) {
    static const QRegularExpression table(R"(^([^/]+)\.(?:Lakehouse|Warehouse|KQLDatabase)/Tables/(.+)$)");
    static const QRegularExpression staged(R"(^\.millrace/staging/([^/]+)\.Dataflow/([^/]+)-[0-9a-f]{12}$)");
    QString text = resolvedPlace(place.endsWith('/') ? place.chopped(1) : place);
    if (const QString root = resolvedPlace(workspace) + '/'; text.startsWith(root)) {
        text.remove(0, root.size());
    }
    if (const QRegularExpressionMatch match = table.match(text); match.hasMatch()) {
        return match.captured(1) + " › " + match.captured(2).replace('/', '.');
    }
    const QRegularExpressionMatch match = staged.match(text);
    return match.hasMatch() ? qualifiedName(match.captured(1), QUrl::fromPercentEncoding(match.captured(2).toUtf8()))
                            : text;
}

std::vector<std::vector<Write>> writesOf(const Dataflow& dataflow, const std::vector<Job>& jobs, m::Host host) {
    host.seeksDestination = true;
    m::Evaluator evaluator(dataflow.document(), host);
    const QString staging = resolvedPlace(stagingFolder(dataflow.folder()));
    std::vector<std::vector<Write>> all;
    for (const Job& job : jobs) {
        const Query& query = dataflow.query(job.query);
        std::vector<Write>& writes = all.emplace_back();
        if (query.staged) {
            writes.push_back({staging + '/' + stagedFolderName(query.name) + '/', Write::Kind::StagedCopy});
        }
        for (const Destination& destination : query.destinations) {
            if (dataflow.find(destination.query) == nullptr) {
                continue;
            }
            try {
                const Places places = m::failOnError([&] { return placesOf(evaluator, query, destination); });
                const bool replaces = destination.kind == Destination::Kind::File ||
                                      (destination.method == UpdateMethod::Replace && destination.upsertKeys.isEmpty());
                writes.push_back({resolvedPlace(places.rows), Write::Kind::Rows, replaces, places.part});
                if (query.setsErrorsAside) {
                    writes.push_back({resolvedPlace(places.errors), Write::Kind::Errors});
                }
            } catch (const Failure&) {
                continue;
            } catch (const Cancelled&) {
                break;
            }
        }
    }
    return all;
}

std::vector<QStringList> declaredReadsOf(const Dataflow& dataflow, const std::vector<Job>& jobs, m::Host host) {
    FirstPlace observer;
    const auto access = std::make_shared<connections::Access>();
    access->refusesAll = true;
    host.access = access;
    host.observer = &observer;
    host.stop = {};
    m::Evaluator evaluator(dataflow.document(), host);
    const m::Value library = evaluator.shared();
    SourceExpressions expressions(dataflow, isSource);
    QHash<QString, QString> known;
    std::vector<QStringList> all;
    for (const Job& job : jobs) {
        QStringList& places = all.emplace_back();
        for (const QString& expression : expressions.of(job.query)) {
            places << (known.contains(expression) ? known[expression]
                                                  : known[expression] = placeOf(expression, evaluator, library));
        }
        places.removeAll(QString());
        places.removeDuplicates();
    }
    return all;
}

} // namespace millrace
