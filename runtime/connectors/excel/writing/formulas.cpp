#include "runtime/connectors/excel/writing/formulas.h"

#include "runtime/connectors/excel/sheet.h"

#include <QRegularExpression>

#include <functional>

namespace millrace::excel {
namespace {

/// A cell or a range, with or without its sheet. Texts and the columns of tables match too, but capture nothing.
const QRegularExpression& referencePattern() {
    static const QRegularExpression pattern(
        R"re("[^"]*"|\[[^\[\]]*\](?:[\w.]+![$A-Z\d:]+)?|(?<![\w.])(?:(?<sheet>'(?:[^']|'')*'|[\w.]+)!)?)re"
        R"re((?<cells>(?:\$?[A-Z]{1,3}\$?(?<first>\d+):)?\$?[A-Z]{1,3}\$?(?<last>\d+))(?![\w.(!\[])|'(?:[^']|'')*')re",
        QRegularExpression::UseUnicodePropertiesOption);
    return pattern;
}

using Change = std::function<QString(const QRegularExpressionMatch&, const QString& group)>;

/// Replaces what some groups capture. They must be named in the order in which they match.
QString replacing(const QString& text, const QRegularExpression& pattern, const QStringList& groups,
                  const Change& change) {
    QString changed;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
        for (const QString& group : groups) {
            if (match.hasCaptured(group)) {
                changed += text.sliced(done, match.capturedStart(group) - done) + change(match, group);
                done = match.capturedEnd(group);
            }
        }
    }
    return changed + text.sliced(done);
}

bool isFixed(const QString& formula, const QRegularExpressionMatch& match, const QString& row) {
    return formula[match.capturedStart(row) - 1] == '$';
}

} // namespace

QString filledDown(const QString& formula, int rowsBelow) {
    return replacing(
        formula, referencePattern(), {"first", "last"}, [&](const QRegularExpressionMatch& match, const QString& row) {
            return QString::number(match.captured(row).toInt() + (isFixed(formula, match, row) ? 0 : rowsBelow));
        });
}

QString Resizing::inFormula(const QString& formula, Place place) const {
    const QString quoted = '\'' + QString(sheet).replace('\'', "''") + '\'';
    return replacing(
        formula, referencePattern(), {"first", "last"}, [&](const QRegularExpressionMatch& match, const QString& row) {
            const QString named = match.captured("sheet");
            const bool isThere = named.isEmpty() ? place != Place::OtherSheet
                                                 : QStringList{sheet, quoted}.contains(named, Qt::CaseInsensitive);
            const QRect cells = areaOf(match.captured("cells").remove('$').toStdString());
            const int number = match.captured(row).toInt();
            const bool isTotals = hasTotals && number - 1 == body.bottom() + 1;
            const bool endsBody = row == "last" && match.hasCaptured("first") && cells.top() <= body.top() &&
                                  cells.bottom() == body.bottom();
            const bool moves = isThere && cells.left() >= body.left() && cells.right() <= body.right() &&
                               (isTotals || endsBody) && (row == "last" || cells.height() == 1) &&
                               (place != Place::OwnColumn || isFixed(formula, match, row));
            return QString::number(number + (moves ? rowsAdded : 0));
        });
}

QByteArray Resizing::inXml(const QByteArray& xml, Place place) const {
    static const QRegularExpression formulas(
        R"(<(?:\w+:)?(?:f|formula[12]?|definedName|sqref)(?:\s[^<>]*)?(?<!/)>(?<text>[^<]+))");
    static const QRegularExpression ranges(R"re((?:\ssq|<(?:\w+:)?f\s[^<>]*?\b)ref="(?<text>[^"]*))re");
    const auto follow = [&](const QRegularExpressionMatch& match, const QString& group) {
        const QString formula = match.captured(group)
                                    .replace("&quot;", "\"")
                                    .replace("&apos;", "'")
                                    .replace("&lt;", "<")
                                    .replace("&gt;", ">")
                                    .replace("&amp;", "&");
        const QString followed = inFormula(formula, place);
        return followed == formula ? match.captured(group) : followed.toHtmlEscaped();
    };
    const QString text = QString::fromUtf8(xml);
    QString changed = replacing(text, formulas, {"text"}, follow);
    changed = place == Place::OtherSheet ? changed : replacing(changed, ranges, {"text"}, follow);
    return changed == text ? xml : changed.toUtf8();
}

} // namespace millrace::excel
