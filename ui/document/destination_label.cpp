#include "ui/document/destination_label.h"

#include "model/fabric/bindings.h"
#include "runtime/connectors/fabric/resolving.h"
#include "ui/kit/theme/item_glyph.h"

#include <array>

namespace millrace::ui {
namespace {

QString boundName(const Dataflow& dataflow, const Address& address) {
    try {
        const std::optional<Item> item = fabric::findItem(dataflow.workspace(), address.kind, address.store);
        return item ? item->name : QObject::tr("Not bound");
    } catch (const Failure&) {
        return address.store; // The dataflow's banner tells what is wrong with the bindings.
    }
}

} // namespace

DestinationLabel labelOf(const Dataflow& dataflow, const Destination& destination, const QString& query) {
    std::optional<Address> address = addressOf(dataflow, destination, query);
    if (address && isGuid(address->store)) {
        address->store = boundName(dataflow, *address);
    }
    const QString place = address ? address->text() : destination.query;
    if (!destination.unsupported.isEmpty()) {
        return {{"triangle-alert", Tone::Warning}, place, destination.unsupported};
    }
    const Glyph glyph = destination.kind == Destination::Kind::File            ? Glyph{"file-text"}
                        : destination.kind == Destination::Kind::DatabaseTable ? Glyph{"server"}
                        : address                                              ? itemGlyph(address->kind)
                                                                               : Glyph{"database"};
    return {glyph, place, methodText(destination)};
}

} // namespace millrace::ui
