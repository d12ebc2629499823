#pragma once

#include "model/m/document.h"

namespace millrace {

/// The text of a `let`, cut so that its steps can be added, moved and removed with their comments.
struct LetLayout {
    struct Line {
        QString space;       ///< The white space before it.
        QString text;        ///< The comments above it, its name and its value.
        QString beforeComma; ///< White space and comments.
        QString remark;      ///< The comments that end its last line.
    };

    /// `document` is one `let` expression.
    explicit LetLayout(const syntax::Document& document);

    /// The new step is indented like the one that it follows.
    void insertAfter(std::size_t step, const QString& binding);

    /// Blank lines and indentation stay where they are.
    void swap(std::size_t first, std::size_t second);
    void remove(std::size_t step);

    /// What the comments above a step say.
    QString description(std::size_t step) const;
    void describe(std::size_t step, const QString& description);

    QString text() const;

    QString head; ///< Up to `let`, and any comment on its line.
    std::vector<Line> lines;
    QString foot; ///< From the white space before `in`.
};

} // namespace millrace
