#pragma once

#include "model/sources/import.h"
#include "ui/document/document.h"

namespace millrace::ui {

/// The first steps of a query, as a gear has reopened them.
struct ExistingImport {
    QString query;
    sources::Import import;

    /// Keeps the later steps. Throws Failure.
    Dataflow changedTo(const sources::Import& changed, const Dataflow& dataflow) const {
        return changed == import ? dataflow : withRecipe(dataflow, query, recipeOf(import), recipeOf(changed));
    }

    void changeTo(const sources::Import& changed, Document& document) const {
        document.edit(QObject::tr("Change the source"), changedTo(changed, document.dataflow()));
    }
};

} // namespace millrace::ui
