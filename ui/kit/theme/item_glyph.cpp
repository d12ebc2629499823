#include "ui/kit/theme/item_glyph.h"

#include <array>

namespace millrace::ui {

Glyph itemGlyph(ItemKind kind) {
    constexpr std::array names{"workflow", "waves", "warehouse", "database-zap"};
    return {names.at(static_cast<std::size_t>(kind))};
}

} // namespace millrace::ui
