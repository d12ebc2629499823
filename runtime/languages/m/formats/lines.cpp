#include "runtime/connectors/json/tabular.h"
#include "runtime/languages/m/formats/formats.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/values/binary.h"
#include "runtime/values/context/context.h"
#include "runtime/values/list.h"
#include "runtime/values/text/code_pages.h"
#include "runtime/values/text/decoding.h"

namespace millrace::m {
namespace {

/// Where a quote opens text in which a line break does not end the line.
enum class Quotes : std::uint8_t { Nowhere, AfterDelimiter, Anywhere };

struct LineStyle {
    Quotes quotes = Quotes::Nowhere;
    QChar delimiter = ',';
    bool keepsSeparators = false;
    Value encoding;
};

/// From the arguments after the first, which may all be fields of one record.
LineStyle styleOf(Arguments given, const QString& function) {
    const bool takesEncoding = given.size() > 3;
    const Value encoding = takesEncoding ? given[3] : Value();
    if (!given[1].is(Kind::Record)) {
        return {.quotes = choiceOf(given[1], "QuoteStyle", 1) == 1 ? Quotes::Anywhere : Quotes::Nowhere,
                .keepsSeparators = !given[2].isNull() && given[2].logical(),
                .encoding = encoding};
    }
    if (!given[2].isNull() || !encoding.isNull()) {
        throw expressionError(function + " takes no further arguments after a record of options.");
    }
    QStringList supported{"QuoteStyle", "CsvStyle", "Delimiter", "IncludeLineSeparators"};
    if (takesEncoding) {
        supported << "Encoding";
    }
    const Options options(given[1], function, supported);
    LineStyle style{.keepsSeparators = options.flag("IncludeLineSeparators"), .encoding = options["Encoding"]};
    const bool hasCsvStyle = !options["CsvStyle"].isNull();
    if (choiceOf(options["QuoteStyle"], "QuoteStyle", 1, hasCsvStyle ? 1 : 0) == 1) {
        style.quotes = choiceOf(options["CsvStyle"], "CsvStyle", 1, 1) == 1 ? Quotes::Anywhere : Quotes::AfterDelimiter;
    } else if (hasCsvStyle) {
        throw expressionError("The option CsvStyle cannot be used with QuoteStyle.None.");
    }
    if (const Value delimiter = options["Delimiter"]; !delimiter.isNull()) {
        if (style.quotes != Quotes::AfterDelimiter) {
            throw expressionError("The option Delimiter can only be used with CsvStyle.QuoteAfterDelimiter.");
        }
        if (delimiter.text().size() != 1) {
            throw expressionError("The option Delimiter must be a single character.", delimiter);
        }
        style.delimiter = delimiter.text().front();
    }
    return style;
}

/// An item cursor over the lines of text that arrives in pieces.
class LineCursor {
public:
    /// Appends the next piece to its argument, or returns false at the end. It is told which line is wanted.
    using Supply = std::function<bool(QString&, qint64)>;

    LineCursor(LineStyle style, QString text, Supply supply = {})
        : style_(std::move(style)), text_(std::move(text)), supply_(std::move(supply)) {}

    bool operator()(Lazy& item) {
        const qsizetype length = lengthOfLine();
        qsizetype end = length;
        for (const char separator : {'\r', '\n'}) {
            if (has(end) && at(end) == separator) {
                ++end;
            }
        }
        if (end == 0) {
            return false;
        }
        item = text_.sliced(start_, style_.keepsSeparators ? end : length);
        start_ += end;
        ++given_;
        return true;
    }

private:
    QChar at(qsizetype offset) const { return text_.at(start_ + offset); }

    /// Whether there is a character this far from the start of the line.
    bool has(qsizetype offset) {
        while (start_ + offset >= text_.size()) {
            checkCancelled();
            if (!supply_) {
                return false;
            }
            text_.remove(0, std::exchange(start_, 0));
            if (!supply_(text_, given_ + 1)) {
                supply_ = nullptr;
            }
        }
        return true;
    }

    qsizetype lengthOfLine() {
        bool quoted = false;
        bool mayOpen = true; // At a field's start, or after a closing quote, where a second one makes it an escape.
        qsizetype length = 0;
        for (; has(length); ++length) {
            const QChar character = at(length);
            if (!quoted && (character == '\r' || character == '\n')) {
                break;
            }
            if (character != '"' || style_.quotes == Quotes::Nowhere) {
                mayOpen = character == style_.delimiter;
            } else if (quoted || mayOpen || style_.quotes == Quotes::Anywhere) {
                quoted = !quoted;
                mayOpen = true;
            }
        }
        if (quoted) {
            throw dataFormatError(QString("Line %1 has a quote that is never closed.").arg(given_ + 1));
        }
        return length;
    }

    LineStyle style_;
    QString text_;
    qsizetype start_ = 0;
    qint64 given_ = 0;
    Supply supply_;
};

/// Supplies the text of a binary, whole lines at a time. Those before an invalid one come first.
class DecodedLines {
public:
    DecodedLines(const Binary& content, int codePage)
        : reader_(std::make_shared<text::Utf8Reader>(content.open(), codePage, text::nameOf(content))) {}

    bool operator()(QString& decoded, qint64 line) {
        constexpr size_t piece = 1 << 16;
        const bool more = reader_->read(rest_, std::max(piece, rest_.size()));
        std::string_view lines = rest_;
        if (more) {
            // A line feed may follow a last carriage return.
            lines = wholeLines(lines.substr(0, lines.size() - (lines.ends_with('\r') ? 1 : 0)));
        }
        QString units = text::fromUtf8(lines);
        const size_t invalid =
            units.contains(QChar::ReplacementCharacter) ? text::firstInvalid(lines) : std::string_view::npos;
        if (invalid != std::string_view::npos) {
            lines = wholeLines(lines.substr(0, invalid));
            if (lines.empty()) {
                throw reader_->invalid("Line " + QString::number(line), rest_, invalid);
            }
            units = text::fromUtf8(lines);
        }
        decoded += units;
        rest_.erase(0, lines.size());
        return more || !rest_.empty();
    }

private:
    static std::string_view wholeLines(std::string_view text) { return text.substr(0, text.find_last_of("\r\n") + 1); }

    std::shared_ptr<text::Utf8Reader> reader_;
    std::string rest_;
};

Value fromText(Arguments given) {
    return makeStreamedList([style = styleOf(given, "Lines.FromText"), text = given[0].text()]() -> ItemCursor {
        return LineCursor(style, text);
    });
}

Value fromBinary(Arguments given) {
    const LineStyle style = styleOf(given, "Lines.FromBinary");
    const Value lines = makeStreamedList([style, content = given[0]]() -> ItemCursor {
        return LineCursor(style, {}, DecodedLines(content.binary(), codePageOf(style.encoding)));
    });
    return style.quotes == Quotes::Nowhere ? json::watchedLines(lines, given[0], style.encoding) : lines;
}

QString joined(const Value& lines, const Value& separator) {
    const QString ending = separator.isNull() ? "\r\n" : separator.text();
    QString text;
    Lazy line;
    for (const ItemCursor next = lines.list().open(); next(line);) {
        text.append(line.get().text()).append(ending);
    }
    return text;
}

Value toBinary(Arguments given) {
    const bool byteOrderMark = !given[3].isNull() && given[3].logical();
    return makeBinary(text::encode(joined(given[0], given[1]), codePageOf(given[2]), byteOrderMark));
}

} // namespace

void addLinesFunctions(Library& library) {
    library.add("Lines.FromBinary(binary as binary, optional quoteStyle as any, "
                "optional includeLineSeparators as nullable logical, optional encoding as nullable number) as list",
                "Decodes a binary line by line, reading no more of a file than is needed.", fromBinary);
    library.add("Lines.FromText(text as text, optional quoteStyle as any, "
                "optional includeLineSeparators as nullable logical) as list",
                "Cuts text at each CR, LF or CRLF, optionally sparing those in quotes.", fromText);
    library.add("Lines.ToBinary(lines as list, optional lineSeparator as nullable text, "
                "optional encoding as nullable number, optional includeByteOrderMark as nullable logical) as binary",
                "Encodes what Lines.ToText gives.", toBinary);
    library.add("Lines.ToText(lines as list, optional lineSeparator as nullable text) as text",
                "Joins texts, ending each with a separator, by default CRLF.",
                [](Arguments given) { return joined(given[0], given[1]); });
}

} // namespace millrace::m
