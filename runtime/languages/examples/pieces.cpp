#include "runtime/languages/examples/pieces.h"

#include "model/m/printer.h"
#include "runtime/values/context/context.h"

#include <QRegularExpression>
#include <QSet>

namespace millrace::examples {
namespace {

using m::Kind;
using syntax::quoteText;

/// A way to get one text from another. It only has to be near what its M does, since every formula is evaluated in the
/// end.
struct Operation {
    QString before; ///< The M on either side of the text's.
    QString after;
    double cost = 0;
    std::function<QString(const QString&)> apply;
};

/// Where an occurrence of a delimiter starts, counted from 0 and from either end. -1 if there is none.
qsizetype find(const QString& text, const QString& delimiter, int index, bool fromEnd) {
    qsizetype at = fromEnd ? text.size() : -delimiter.size();
    for (int found = 0; found <= index && (at >= 0 || found == 0); ++found) {
        at = !fromEnd                ? text.indexOf(delimiter, at + delimiter.size())
             : at < delimiter.size() ? -1
                                     : text.lastIndexOf(delimiter, at - delimiter.size());
    }
    return at;
}

QString after(const QString& text, const QString& delimiter, int index, bool fromEnd) {
    const qsizetype at = find(text, delimiter, index, fromEnd);
    return at >= 0 ? text.sliced(at + delimiter.size()) : fromEnd ? text : QString();
}

QString before(const QString& text, const QString& delimiter, int index, bool fromEnd) {
    const qsizetype at = find(text, delimiter, index, fromEnd);
    return at >= 0 ? text.first(at) : fromEnd ? QString() : text;
}

/// The marks and runs of marks that some example has, the commonest first.
QStringList delimitersIn(const QStringList& texts) {
    constexpr qsizetype most = 8;
    static const QRegularExpression run(R"([^\p{L}\p{N}]+)");
    QStringList found;
    for (const QString& text : texts) {
        for (const QRegularExpressionMatch& match : run.globalMatch(text)) {
            found << match.captured().left(3) << match.captured().split(QString(), Qt::SkipEmptyParts);
        }
    }
    found.removeDuplicates();
    std::ranges::stable_sort(found, std::greater(),
                             [&](const QString& delimiter) { return texts.filter(delimiter).size(); });
    return found.mid(0, most);
}

/// `texts` are those of the examples.
std::vector<Operation> cuts(const QStringList& texts, bool isFirst) {
    std::vector<Operation> all;
    const QStringList delimiters = delimitersIn(texts);
    for (const QString& delimiter : delimiters) {
        const QString quoted = ", " + quoteText(delimiter);
        const auto count = int(
            std::ranges::max(texts, {}, [&](const QString& text) { return text.count(delimiter); }).count(delimiter));
        for (int index = 0; index < std::min(count, isFirst ? 5 : 1); ++index) {
            for (const bool fromEnd : {false, true}) {
                const QString which = fromEnd     ? QString(", {%1, RelativePosition.FromEnd})").arg(index)
                                      : index > 0 ? QString(", %1)").arg(index)
                                                  : ")";
                const double cost = 3 + index * 0.8 + (fromEnd ? 0.5 : 0);
                all.push_back({"Text.BeforeDelimiter(", quoted + which, cost,
                               [=](const QString& text) { return before(text, delimiter, index, fromEnd); }});
                all.push_back({"Text.AfterDelimiter(", quoted + which, cost,
                               [=](const QString& text) { return after(text, delimiter, index, fromEnd); }});
            }
            for (const QString& end : isFirst ? delimiters : QStringList()) {
                all.push_back({"Text.BetweenDelimiters(",
                               quoted + ", " + quoteText(end) + (index > 0 ? QString(", %1, 0)").arg(index) : ")"),
                               4.5 + index * 0.8, [=](const QString& text) {
                                   return before(after(text, delimiter, index, false), end, 0, false);
                               }});
            }
        }
    }
    return all;
}

/// After a word that every example has before the wanted text, such as `colour=`.
std::vector<Operation> cutsAtLabels(const QStringList& texts, const QString& wanted) {
    static const QRegularExpression label(R"(\p{L}+[^\p{L}\p{N}]{1,2}$)");
    std::vector<Operation> all;
    const qsizetype at = texts[0].indexOf(wanted, 0, Qt::CaseInsensitive);
    const QString start = at > 0 ? label.match(texts[0].first(at)).captured() : QString();
    if (!start.isEmpty() && texts.filter(start).size() == texts.size()) {
        all.push_back({"Text.AfterDelimiter(", ", " + quoteText(start) + ')', 4,
                       [=](const QString& text) { return after(text, start, 0, false); }});
        for (const QString& end : delimitersIn(texts)) {
            all.push_back({"Text.BetweenDelimiters(", ", " + quoteText(start) + ", " + quoteText(end) + ')', 5,
                           [=](const QString& text) { return before(after(text, start, 0, false), end, 0, false); }});
        }
    }
    return all;
}

Operation keeping(const QString& characters, double cost, bool (*keeps)(char16_t)) {
    return {"Text.Select(", ", " + characters + ')', cost,
            [keeps](QString text) { return text.removeIf([keeps](QChar unit) { return !keeps(unit.unicode()); }); }};
}

std::vector<Operation> cleanings(const QStringList& texts, const QStringList& wanted) {
    std::vector<Operation> all{
        {"Text.Trim(", ")", 1, [](const QString& text) { return text.trimmed(); }},
        keeping(R"({"0".."9"})", 4, [](char16_t c) { return c >= '0' && c <= '9'; }),
        keeping(R"({"0".."9", ".", "-"})", 4.6,
                [](char16_t c) { return (c >= '0' && c <= '9') || c == '.' || c == '-'; }),
        keeping(R"({"a".."z", "A".."Z"})", 4.5, [](char16_t c) { return c < 128 && QChar::isLetter(c); }),
        keeping(R"({"a".."z", "A".."Z", "0".."9"})", 5.5,
                [](char16_t c) { return c < 128 && QChar::isLetterOrNumber(c); }),
        keeping(R"({"A".."Z"})", 6.5, [](char16_t c) { return c >= 'A' && c <= 'Z'; }),
        {"Text.TrimStart(", ", \"0\")", 4, [](const QString& text) {
             return text.sliced(std::ranges::find_if(text, [](QChar c) { return c != '0'; }) - text.begin());
         }}};
    for (const QString& mark : delimitersIn(texts)) {
        for (const QString& other : delimitersIn(wanted) + QStringList(QString())) {
            all.push_back({"Text.Replace(", ", " + quoteText(mark) + ", " + quoteText(other) + ')', 3.8,
                           [=](QString text) { return text.replace(mark, other); }});
        }
    }
    return all;
}

std::vector<Operation> ranges(const QStringList& texts, const QStringList& wanted, bool isFirst) {
    const qsizetype longest = std::min<qsizetype>(std::ranges::max(texts, {}, &QString::size).size(), isFirst ? 16 : 4);
    std::vector<Operation> all;
    for (qsizetype count = 1; count <= longest; ++count) {
        const QString number = ", " + QString::number(count);
        all.push_back({"Text.Start(", number + ')', count == 1 ? 3.5 : 5,
                       [count](const QString& text) { return text.left(count); }});
        all.push_back({"Text.End(", number + ')', 5.2, [count](const QString& text) { return text.right(count); }});
        if (isFirst) {
            all.push_back(
                {"Text.Middle(", number + ')', 5.4, [count](const QString& text) { return text.mid(count); }});
        }
        for (qsizetype length = 1; isFirst && count + length < longest; ++length) {
            if (wanted[0].contains(texts[0].mid(count, length), Qt::CaseInsensitive)) {
                all.push_back({"Text.Middle(", number + ", " + QString::number(length) + ')', 6.5,
                               [=](const QString& text) { return text.mid(count, length); }});
            }
        }
    }
    for (qsizetype width = 2; wanted[0].contains('0') && width <= wanted[0].size(); ++width) {
        all.push_back({"Text.PadStart(", QString(", %1, \"0\")").arg(width), 2.5,
                       [width](const QString& text) { return text.rightJustified(width, '0'); }});
    }
    return all;
}

QString proper(const QString& text) {
    QString result = text.toLower();
    for (qsizetype at = 0; at < result.size(); ++at) {
        result[at] = at == 0 || !result[at - 1].isLetter() ? result[at].toUpper() : result[at];
    }
    return result;
}

class PieceSearch {
public:
    explicit PieceSearch(const Problem& problem) : problem_(problem) {}

    std::vector<Piece> run() {
        for (const Term& column : problem_.columns) {
            m::checkCancelled();
            if (column.kind == Kind::Text) {
                cutUp(pieceOf(column));
            } else if (column.kind != Kind::Null) {
                addFormats(column);
            }
        }
        return {found_.begin(), found_.end()};
    }

private:
    static Piece pieceOf(const Term& term) {
        Piece piece{term.m, term.cost};
        for (const m::Value& value : term.values) {
            piece.texts << (value.is(Kind::Text) ? value.text() : QString());
        }
        return piece;
    }

    QStringList examplesOf(const Piece& piece) const { return piece.texts.first(problem_.examples()); }

    static Piece applied(const Operation& operation, const Piece& input) {
        Piece piece{operation.before + input.m + operation.after, input.cost + operation.cost};
        std::ranges::transform(input.texts, std::back_inserter(piece.texts), operation.apply);
        return piece;
    }

    bool occurs(const std::function<QString(qsizetype)>& textAt, Qt::CaseSensitivity sensitivity) const {
        bool any = false;
        for (qsizetype row = 0; row < problem_.examples(); ++row) {
            const QString text = textAt(row);
            if (!problem_.wanted[row].contains(text, sensitivity)) {
                return false;
            }
            any = any || !text.isEmpty();
        }
        return any;
    }

    void offer(const Operation& operation, const Piece& input) {
        if (occurs([&](qsizetype row) { return operation.apply(input.texts[row]); }, Qt::CaseInsensitive)) {
            offer(applied(operation, input));
        }
    }

    /// In each case that occurs. One that is empty in other rows is less likely.
    void offer(const Piece& plain) {
        static const std::vector<Operation> cases{
            {"", "", 0, [](const QString& text) { return text; }},
            {"Text.Upper(", ")", 1.5, [](const QString& text) { return text.toUpper(); }},
            {"Text.Lower(", ")", 1.5, [](const QString& text) { return text.toLower(); }},
            {"Text.Proper(", ")", 1.6, proper}};
        for (const Operation& casing : cases) {
            if (occurs([&](qsizetype row) { return casing.apply(plain.texts[row]); }, Qt::CaseSensitive)) {
                Piece piece = applied(casing, plain);
                piece.cost += 4.0 * double(piece.texts.count(QString())) / double(piece.texts.size());
                if (const auto same = found_.find(piece.texts); same == found_.end() || piece.cost < same->cost) {
                    found_.insert(piece.texts, piece);
                }
            }
        }
    }

    void cutUp(const Piece& whole) {
        offer(whole);
        const QStringList texts = examplesOf(whole);
        for (const Operation& operation : ranges(texts, problem_.wanted, true)) {
            offer(operation, whole);
        }
        std::vector<Operation> first = cuts(texts, true);
        std::ranges::move(cutsAtLabels(texts, problem_.wanted[0]), std::back_inserter(first));
        std::ranges::move(cleanings(texts, problem_.wanted), std::back_inserter(first));
        std::ranges::stable_sort(first, {}, &Operation::cost);
        QSet<QStringList> seen{whole.texts};
        for (const Operation& operation : first) {
            if (const Piece part = applied(operation, whole); !seen.contains(part.texts)) {
                seen << part.texts;
                offer(part);
                cutAgain(part, operation.before == "Text.Select(");
            }
        }
    }

    void cutAgain(const Piece& part, bool takesRanges) {
        const QStringList texts = examplesOf(part);
        const auto isWanted = [this](QChar unit) { return problem_.wanted[0].contains(unit, Qt::CaseInsensitive); };
        if (std::ranges::none_of(texts[0], isWanted)) {
            return;
        }
        for (const auto& operations :
             {cuts(texts, false), cleanings(texts, problem_.wanted), ranges(texts, problem_.wanted, takesRanges)}) {
            std::ranges::for_each(operations, [&](const Operation& operation) { offer(operation, part); });
        }
    }

    void addFormats(const Term& column) {
        const auto format = [&](const QString& function, const QString& patterns, double cost) {
            for (const QString& pattern : patterns.split('|')) {
                offer(pieceOf(called(column, function, cost += 0.01, {pattern})));
            }
        };
        const Term text = called(column, "Text.From", 0.5);
        if (column.kind == Kind::Number || column.kind == Kind::Any) {
            cutUp(pieceOf(text));
        }
        if (column.kind == Kind::Number) {
            format("Number.ToText", "0|0.0|0.00|#,##0|#,##0.00|0%|0.0%|0.00%", 2);
        }
        if (column.kind == Kind::Date || column.kind == Kind::DateTime) {
            const QString function = column.kind == Kind::Date ? "Date.ToText" : "DateTime.ToText";
            format(function,
                   "yyyy|MM|dd|yy|MMM|ddd|yyyy-MM|yyyyMM|yyyyMMdd|yyyy-MM-dd|dd.MM.yyyy|MMM yyyy|MMMM yyyy|MMM-yy|d "
                   "MMM yyyy|d MMMM yyyy|MMMM d, yyyy",
                   2.2);
            offer(pieceOf(called(column, "Date.MonthName", 2)));
            offer(pieceOf(called(column, "Date.DayOfWeekName", 2)));
        }
        if (column.kind == Kind::Time || column.kind == Kind::DateTime) {
            format(column.kind == Kind::Time ? "Time.ToText" : "DateTime.ToText", "HH|mm|ss|HH:mm|HH:mm:ss|h:mm tt",
                   2.2);
        }
        for (const Term& part : partsOf(column)) {
            if (part.kind == Kind::Number) {
                const Piece digits = pieceOf(called(part, "Text.From", 0.5));
                offer(digits);
                offer({"Text.PadStart(", ", 2, \"0\")", 1.5,
                       [](const QString& own) { return own.rightJustified(2, '0'); }},
                      digits);
            }
        }
        offer(pieceOf(text));
    }

    const Problem& problem_;
    QMap<QStringList, Piece> found_;
};

} // namespace

std::vector<Piece> piecesFor(const Problem& problem) {
    return PieceSearch(problem).run();
}

} // namespace millrace::examples
