#include "model/dataflow/upserts.h"

#include "model/dataflow/attributes.h"

namespace millrace {

bool hasUpsertAttribute(const syntax::Document& document, const Query& query) {
    const auto member = std::ranges::find(document.section()->members, query.value, &syntax::Member::value);
    return Attributes(document, member->attributes.get()).logical(upsertAttribute).value_or(false);
}

QString whyKeysAreMissed(const syntax::Document& document, const std::vector<Settings::Stray>& strays,
                         const Query& query) {
    const auto lacksKeys = [](const Destination& each) { return !each.isFile && each.upsertKeys.isEmpty(); };
    if (std::ranges::none_of(query.destinations, lacksKeys)) {
        return {};
    }
    for (const Settings::Stray& stray : strays) {
        if (stray.mayBeUpsert && (stray.query.isEmpty() || stray.query == query.name)) {
            return "The query may be meant to upsert, so it is not loaded. " +
                   Failure(stray.message, stray.location).toString();
        }
    }
    return hasUpsertAttribute(document, query)
               ? "The query upserts, and millrace.json has no \"upsertKeys\" for it. Bring that file back, or choose "
                 "the update method again under Data destination."
               : QString();
}

} // namespace millrace
