#pragma once

#include "model/dataflow/address.h"
#include "ui/kit/theme/icons.h"

namespace millrace::ui {

/// The icon of a workspace's dataflow or store.
Glyph itemGlyph(ItemKind kind);

} // namespace millrace::ui
