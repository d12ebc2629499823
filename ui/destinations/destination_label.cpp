#include "ui/destinations/destination_label.h"

#include <array>

namespace millrace::ui {

Glyph itemGlyph(ItemKind kind) {
    constexpr std::array names{"workflow", "waves", "warehouse", "database-zap"};
    return {names.at(static_cast<std::size_t>(kind))};
}

DestinationLabel labelOf(const Dataflow& dataflow, const Destination& destination, const QString& query) {
    const std::optional<Address> address = addressOf(dataflow, destination, query);
    const QString place = address ? address->text() : destination.query;
    if (!destination.unsupported.isEmpty()) {
        return {{"triangle-alert", Tone::Warning}, place, destination.unsupported};
    }
    const Glyph glyph = destination.isFile ? Glyph{"file-text"}
                        : address          ? itemGlyph(address->kind)
                                           : Glyph{"database"};
    return {glyph, place, methodText(destination)};
}

} // namespace millrace::ui
