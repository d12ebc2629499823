#pragma once

#include "model/sources/import.h"
#include "ui/document/document.h"

namespace millrace::ui {

/// The first steps of a query, as a gear has reopened them.
struct ExistingImport {
    QString query;
    sources::Import import;

    /// Keeps the later steps. Throws Failure.
    void changeTo(const sources::Import& changed, Document& document) const {
        if (changed != import) {
            document.edit(QObject::tr("Change the source"),
                          withRecipe(document.dataflow(), query, recipeOf(import), recipeOf(changed)));
        }
    }
};

} // namespace millrace::ui
