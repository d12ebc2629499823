#include "runtime/languages/infer/header.h"

#include <QRegularExpression>

namespace millrace::infer {
namespace {

constexpr size_t rowsLookedAt = 60;

bool standsForNothing(const QString& text) {
    static const QStringList marks = {"n/a", "na", "#n/a", "null", "\\n", "none", "-", "?"};
    return marks.contains(text.trimmed(), Qt::CaseInsensitive);
}

/// What codes and addresses of one sort have in common: "A-9" for "A-17". Empty for words.
QString shapeOf(QString text) {
    static const QRegularExpression digits("\\d+");
    static const QRegularExpression email(R"(^\S+@\S+\.\w+$)");
    return text.contains(email) ? "@" : text.contains(digits) ? text.replace(digits, "9").trimmed() : QString();
}

/// What the cells of a row are, roughly and in any of the cultures.
struct RowSummary {
    RowSummary(const m::Row& row, const std::vector<const text::Culture*>& cultures) {
        for (const m::Lazy& cell : row) {
            Form form = cell.error() ? Form::Any : Form::Text;
            for (auto culture = cultures.begin(); form == Form::Text && culture != cultures.end(); ++culture) {
                form = formOf(cell.get(), {*culture});
            }
            filled += form == Form::Blank ? 0 : 1;
            typed += form != Form::Blank && form < Form::Text ? 1 : 0;
            years += form == Form::Digits && isYear(cell.get()) ? 1 : 0;
            const auto position = qsizetype(forms.size());
            numbersColumns = numbersColumns &&
                             (position == 0 ? form == Form::Blank
                                            : form == Form::Digits && numberOf(cell.get()) == double(position - 1));
            const QString text = form == Form::Text && cell.get().is(m::Kind::Text) ? cell.get().text() : QString();
            texts << text;
            shapes << shapeOf(text);
            forms.push_back(isNumeric(form) ? Form::Number : isDated(form) ? Form::Date : form);
        }
    }

    static double numberOf(const m::Value& value) {
        return value.is(m::Kind::Text) ? value.text().toDouble() : value.real();
    }

    static bool isYear(const m::Value& value) { return numberOf(value) >= 1900 && numberOf(value) <= 2100; }

    std::vector<Form> forms;
    QStringList texts; ///< Empty where the form is another.
    QStringList shapes;
    int filled = 0;
    int typed = 0;
    int years = 0;
    bool numbersColumns = true; ///< Such as ",0,1,2", which pandas writes above columns without names.
};

using Rows = std::span<const RowSummary>;

/// The first few rows after the first that are not blank.
std::vector<const RowSummary*> rowsBelow(Rows rows) {
    constexpr size_t enough = 5;
    std::vector<const RowSummary*> below;
    for (auto row = rows.begin() + 1; row != rows.end() && below.size() < enough; ++row) {
        if (row->filled > 0) {
            below.push_back(&*row);
        }
    }
    return below;
}

/// Whether a cell of the first row is not of the type of the one below it.
bool differsInType(Rows rows) {
    const std::vector<const RowSummary*> below = rowsBelow(rows);
    for (size_t column = 0; !below.empty() && column < rows[0].forms.size(); ++column) {
        const Form above = rows[0].forms[column];
        const Form next = below[0]->forms[column];
        if (above != Form::Blank && next != Form::Blank && next < Form::Text && above != next &&
            !(rows[0].typed > 0 && standsForNothing(rows[0].texts[qsizetype(column)]))) {
            return true;
        }
    }
    return false;
}

/// Whether some column has codes of one shape in the rows below the first, and `test` holds for that and the first's.
template <typename Test>
bool hasCodesWhere(Rows rows, Test test) {
    const std::vector<const RowSummary*> below = rowsBelow(rows);
    for (qsizetype column = 0; !below.empty() && column < rows[0].shapes.size(); ++column) {
        const QString& shape = below[0]->shapes[column];
        const auto hasShape = [&](const RowSummary* row) { return row->shapes[column] == shape; };
        if (!shape.isEmpty() && std::ranges::all_of(below, hasShape) && test(rows[0].shapes[column], shape)) {
            return true;
        }
    }
    return false;
}

bool standsOut(Rows rows) {
    return differsInType(rows) ||
           hasCodesWhere(rows, [](const QString& first, const QString&) { return first.isEmpty(); });
}

/// Whether the first of these rows names the columns of the others.
bool startsWithNames(Rows rows) {
    const RowSummary& first = rows[0];
    const std::vector<const RowSummary*> below = rowsBelow(rows);
    if (first.typed == 0) {
        return standsOut(rows) || !hasCodesWhere(rows, std::equal_to());
    }
    return first.numbersColumns || (first.typed == first.years && (below.empty() || below[0]->years < first.years)) ||
           differsInType(rows);
}

/// Whether it could be a header that names only the first columns. A title or a remark has one cell, or a colon.
bool mayBeShortHeader(const RowSummary& row) {
    const auto isName = [](const QString& text) { return !text.isEmpty() && !text.contains(':') && text[0] != ' '; };
    return row.filled > 1 && std::ranges::all_of(row.texts.first(row.filled), isName);
}

/// Whether the first of these rows is a title, a remark or a row of group names, above a table that is `width` wide.
bool startsWithPreamble(Rows rows, int width) {
    constexpr size_t longestRemarks = 8;
    const RowSummary& first = rows[0];
    const Rows near = rows.first(std::min(rows.size() - 1, longestRemarks));
    const auto gap =
        std::ranges::find_if(near, [&](const RowSummary& row) { return row.filled == 0 || row.filled >= width; });
    // The column of a table's row labels often has no name.
    const bool lacksOnlyCorner = first.filled == width - 1 && first.forms[0] == Form::Blank;
    const bool namesGroups = rows.size() > 2 && first.filled < width && first.typed == 0 && rows[1].filled == width &&
                             rows[1].typed == 0 && 2 * rows[2].typed >= width;
    return first.filled == 0 || namesGroups ||
           (!lacksOnlyCorner && (2 * first.filled <= width || (gap != near.end() && gap->filled == 0)));
}

} // namespace

int findHeaderRow(const std::vector<m::Row>& rows, const std::vector<const text::Culture*>& cultures) {
    std::vector<RowSummary> summaries;
    int width = 0;
    for (size_t row = 0; row < std::min(rows.size(), rowsLookedAt); ++row) {
        width = std::max(width, summaries.emplace_back(rows[row], cultures).filled);
    }
    const Rows all(summaries);
    const auto skipWhile = [&](auto skips) {
        size_t row = 0;
        while (row < all.size() && skips(all.subspan(row))) {
            ++row;
        }
        return row;
    };
    const size_t first = skipWhile([](Rows rest) { return rest[0].filled == 0; });
    const size_t widest = skipWhile([&](Rows rest) { return startsWithPreamble(rest, width); });
    // Rows are left out only for a header that is found below them.
    std::vector<size_t> places = {widest, first};
    if (widest > first && widest < all.size()) {
        const Rows rest = all.subspan(widest);
        const std::vector<const RowSummary*> below = rowsBelow(rest);
        const auto isLikeFirst = [&](const RowSummary& row) { return row.filled == all[first].filled; };
        const bool isStray = widest > first + 1 && mayBeShortHeader(all[first]) &&
                             std::ranges::all_of(all.subspan(first, widest - first), isLikeFirst) &&
                             std::ranges::all_of(below, [&](const RowSummary* row) { return isLikeFirst(*row); });
        if (isStray) {
            places = {first};
        } else if (mayBeShortHeader(all[widest - 1]) && !(startsWithNames(rest) && standsOut(rest))) {
            places.insert(places.begin(), widest - 1);
        }
    }
    const auto found =
        std::ranges::find_if(places, [&](size_t row) { return row < all.size() && startsWithNames(all.subspan(row)); });
    return found == places.end() ? 0 : int(*found) + 1;
}

} // namespace millrace::infer
