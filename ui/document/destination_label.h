#pragma once

#include "model/dataflow/address.h"
#include "ui/kit/theme/icons.h"

namespace millrace::ui {

/// A destination in words, read from the syntax of the query that navigates there, with nothing evaluated.
struct DestinationLabel {
    Glyph glyph;
    QString place;  ///< "Lake › late_flights", or the navigating query's name if its keys are computed.
    QString method; ///< "Replace, dynamic schema".
};

/// `query` is the one that is loaded. Without it, a default destination is named as a store.
DestinationLabel labelOf(const Dataflow& dataflow, const Destination& destination, const QString& query = {});

} // namespace millrace::ui
