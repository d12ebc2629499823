#pragma once

#include "model/dataflow/settings.h"
#include "model/m/document.h"

/// The keys of an upsert stand in millrace.json, apart from their query. Without them the load would be an append or a
/// replace, so any sign that they have gone astray refuses it.
namespace millrace {

/// A query's attribute that says that it upserts. It stays with the query through a copy or a rename by hand.
inline const QString upsertAttribute = "RequiresUpsertKeys";

bool hasUpsertAttribute(const syntax::Document& document, const Query& query);

/// Why a query that has no upsert keys may be meant to have them. Empty if nothing says so.
QString whyKeysAreMissed(const syntax::Document& document, const std::vector<Settings::UnusedKey>& unusedKeys,
                         const Query& query);

} // namespace millrace
