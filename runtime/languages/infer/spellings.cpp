#include "runtime/languages/infer/spellings.h"

#include <QRegularExpression>
#include <QSet>

namespace millrace::infer {
namespace {

using Pattern = QRegularExpression;

/// Empty unless all values are texts.
QStringList textsOf(const Evidence& column) {
    QStringList texts;
    for (const Cell& cell : column.cells) {
        if (!cell.value.is(m::Kind::Text)) {
            return {};
        }
        texts << cell.value.text().trimmed();
    }
    return texts;
}

bool all(const QStringList& texts, const Pattern& pattern) {
    return !texts.isEmpty() && std::ranges::all_of(texts, [&](const QString& text) { return text.contains(pattern); });
}

bool any(const QStringList& texts, const Pattern& pattern) {
    return std::ranges::any_of(texts, [&](const QString& text) { return text.contains(pattern); });
}

/// "appVersion" and "APP_VERSION" both give "app version".
QString wordsOf(QString name) {
    static const Pattern boundary(R"((?<=\p{Ll})(?=\p{Lu})|\P{L}+)");
    return name.replace(boundary, " ").toLower().trimmed();
}

QString kindByName(const QString& words, const QStringList& texts) {
    static const Pattern phone(R"(\b(phone|telephone|telefon|tel|mobile|fax)( (no|nr|number))?$)");
    static const Pattern postal(R"(\b(zip|zip ?code|post ?code|postal code|plz|ean|gtin|upc|isbn|barcode)$)");
    static const Pattern code(R"(\b(version|ver|release|build|revision|code|section|chapter|clause|sku|icd|wbs)$)");
    static const Pattern digits(R"(^\+?\(?\d[\d\s.)\x{A0}]*$)");
    static const Pattern hasCents(R"(^\d+\.\d{1,2}$)");
    static const Pattern dotted(R"(^\d+(\.\d+)+$|^\+\d+$)");
    static const Pattern longDate(R"(^\d\d?\.\d\d?\.\d{4}$|^\d{4}\.\d\d?\.\d\d?$)");
    if ((words.contains(phone) || words.contains(postal)) && all(texts, digits) && !any(texts, hasCents)) {
        return words.contains(phone) ? "a phone number" : "a code";
    }
    return words.contains(code) && any(texts, dotted) && !all(texts, longDate) ? "a code or a version" : "";
}

/// Rates such as 1.2034 and 1.1987 differ in what would be their years alone.
bool arePeriods(const QStringList& texts) {
    static const Pattern yearLast(R"(^([1-9]|[1-4]\d|5[0-3])\.(19[5-9]|20\d)\d$)");
    static const Pattern yearFirst(R"(^(19[5-9]|20\d)\d\.(0[1-9]|1[0-2])$)");
    if (!all(texts, yearLast)) {
        return all(texts, yearFirst);
    }
    const QString lead = texts[0].section('.', 0, 0) + '.';
    const bool oneLead = std::ranges::all_of(texts, [&](const QString& text) { return text.startsWith(lead); });
    return !oneLead || lead.size() > 2 || QSet(texts.begin(), texts.end()).size() <= 2;
}

/// Amounts are written with as many decimals as they need, or all with the same number. 1.9 beside 1.10 is neither.
bool areVersions(const QStringList& texts) {
    static const Pattern twoParts(R"(^\d+(\.(0|[1-9]\d?))?$)");
    static const Pattern tenth(R"(\.[12]0$)");
    static const Pattern oneDigit(R"(\.[1-9]$)");
    if (!all(texts, twoParts)) {
        return false;
    }
    QSet<QString> majors;
    for (const QString& text : texts.filter(tenth)) {
        majors << text.section('.', 0, 0);
    }
    return std::ranges::any_of(texts.filter(oneDigit),
                               [&](const QString& text) { return majors.contains(text.section('.', 0, 0)); });
}

QString kindByShape(const QStringList& texts, bool commasPartFields) {
    static const Pattern address(R"(^(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?1)){3}$)");
    static const Pattern threeByThree(R"(^\d{3}([. \x{A0}]\d{3}){2,}$)");
    static const Pattern severalPoints(R"(^\d{1,3}(\.\d{3}){2,}$)");
    static const Pattern round("000$");
    if (all(texts, address)) {
        return "an IP address";
    }
    const auto isAsLong = [&](const QString& text) { return text.size() == texts[0].size(); };
    if (all(texts, threeByThree) && std::ranges::all_of(texts, isAsLong) && !all(texts, round)) {
        return "a code or a phone number";
    }
    // Those who put points between thousands seldom put commas between fields.
    if (commasPartFields && all(texts, severalPoints) && !any(texts, round)) {
        return "a code or a version";
    }
    return arePeriods(texts) ? "a period of a year" : areVersions(texts) ? "a version" : "";
}

} // namespace

QString kindOfCode(const Evidence& column, bool commasPartFields) {
    static const Pattern amount(R"(\b(amount|price|cost|total|sum|rate|weight|revenue|sales|salary|balance|)"
                                R"(population|betrag|preis|umsatz|montant|prix|importe)s?( \w{1,3})?$)");
    const QStringList texts = textsOf(column);
    const QString words = wordsOf(column.column);
    if (texts.isEmpty() || words.contains(amount)) {
        return {};
    }
    const QString byName = kindByName(words, texts);
    return byName.isEmpty() ? kindByShape(texts, commasPartFields) : byName;
}

Substitutions substitutionsFor(const Evidence& column) {
    static const QString dashes = "\u2212\u2010\u2011\u2012\u2013\u2014\uFE63\uFF0D";
    static const QString thinSpaces = "\u2002\u2007\u2008\u2009\u200A";
    static const QString directionMarks = "\u200E\u200F\u061C";
    // No culture has spaces between thousands and a point before the decimals.
    static const Pattern spacedWithPoint(R"(^\D?\d{1,3}(\p{Zs}\d{3})+\.\d+\D?$)");
    const QStringList texts = textsOf(column);
    const QString joined = texts.join(QString());
    Substitutions substitutions;
    const auto add = [&](const QString& characters, const QString& after) {
        for (const QChar character : characters) {
            if (joined.contains(character)) {
                substitutions.emplace_back(character, after);
            }
        }
    };
    add(dashes, "-");
    add(directionMarks, "");
    if (any(texts, spacedWithPoint)) {
        add(thinSpaces + " \u00A0\u202F", ",");
    } else {
        add(thinSpaces, " ");
    }
    return substitutions;
}

bool suggestsDecimalComma(const Evidence& column) {
    static const Pattern afterComma(R"(,\d{3}\D*$)");
    static const Pattern afterPoint(R"(\.\d{3}\D*$)");
    const QStringList texts = textsOf(column);
    // Three decimals are written for every value, and a mark between thousands only for the large ones.
    return all(texts, afterComma) || (any(texts, afterPoint) && !all(texts, afterPoint));
}

bool hasShortYear(const m::Value& value) {
    static const Pattern longYear(R"((?<![.,:+\d])\d{4}|^\s*\d\d?\.\d\d?\.\d{4}|\p{L}\.?,?\d{4})");
    return value.is(m::Kind::Text) && !value.text().contains(longYear);
}

} // namespace millrace::infer
