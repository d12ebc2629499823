#include "ui/kit/grid/tab_separated.h"

namespace millrace::ui {
namespace {

QString textOf(const PreviewCell& cell) {
    return cell.kind == PreviewCell::Kind::Null ? QString() : cell.text;
}

QString field(QString text) {
    const bool plain = std::ranges::none_of(std::as_const(text), [](QChar character) {
        return character == '\t' || character == '\n' || character == '\r' || character == '"';
    });
    return plain ? text : '"' + text.replace('"', "\"\"") + '"';
}

} // namespace

QString tabSeparated(const Preview& preview, const std::vector<int>& rows, const std::vector<int>& columns,
                     bool withHeadings) {
    if (!withHeadings && rows.size() == 1 && columns.size() == 1) {
        return textOf(preview.rows.at(rows.front()).at(columns.front()));
    }
    QString text;
    const auto addLine = [&](auto textAt) {
        for (const int column : columns) {
            text += field(textAt(column));
            text += column == columns.back() ? '\n' : '\t';
        }
    };
    if (withHeadings) {
        addLine([&](int column) { return preview.columns.at(column).name; });
    }
    for (const int row : rows) {
        addLine([&](int column) { return textOf(preview.rows.at(row).at(column)); });
    }
    return text;
}

} // namespace millrace::ui
