#pragma once

#include "ui/kit/text/wording.h"

#include <QStringList>

namespace millrace::ui {

/// The one way in which text gets into a page, as an element's content or an attribute's value.
inline QString htmlText(const QString& text) {
    QStringList lines = text.split('\n');
    for (QString& line : lines) {
        line = printable(line).toHtmlEscaped();
    }
    return lines.join("&#10;");
}

} // namespace millrace::ui
