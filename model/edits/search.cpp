#include "model/edits/search.h"

#include "model/edits/step_edits.h"
#include "model/m/printer.h"

namespace millrace {
namespace {

/// Empty if none of the places has the text, plainly or as M would quote it.
QString excerptOf(const QStringList& places, const QString& text) {
    constexpr qsizetype lead = 40;
    constexpr qsizetype length = 160;
    for (const QString& place : places) {
        for (const QString& spelling : {text, syntax::quoteText(text).mid(1).chopped(1)}) {
            if (const qsizetype at = place.indexOf(spelling, 0, Qt::CaseInsensitive); at >= 0) {
                return (at > lead ? "…" : "") + place.mid(std::max<qsizetype>(0, at - lead), length).simplified();
            }
        }
    }
    return {};
}

} // namespace

std::vector<SearchHit> searchQueries(const Dataflow& dataflow, const QString& text) {
    std::vector<SearchHit> hits;
    const auto look = [&](const QString& query, const QString& step, const QStringList& places) {
        if (const QString excerpt = excerptOf(places, text); !excerpt.isEmpty() && !text.isEmpty()) {
            hits.push_back({query, step, excerpt});
        }
    };
    for (const Query& query : dataflow.queries()) {
        const auto* let = query.value->as<syntax::Let>();
        const bool endsInStep = let == nullptr || let->body->as<syntax::Identifier>() != nullptr;
        look(query.name, {},
             {query.name, query.description, endsInStep ? QString() : dataflow.document()->textOf(let->body->span)});
        const QHash<QString, QString> descriptions = stepDescriptions(dataflow, query.name);
        for (const Step& step : query.steps) {
            look(query.name, step.name,
                 {dataflow.document()->textOf(step.value->span), descriptions.value(step.name), step.name});
        }
    }
    return hits;
}

} // namespace millrace
