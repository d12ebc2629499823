#include "runtime/languages/infer/quotes.h"

#include "runtime/languages/infer/text_file.h"
#include "runtime/languages/infer/wording.h"

#include <QFileInfo>

namespace millrace::infer {
namespace {

/// Follows the quotes of delimited text from line to line.
class QuoteTracker {
public:
    QuoteTracker(const QString& delimiter, bool backslashed) : delimiter_(delimiter), backslashed_(backslashed) {}

    void take(QStringView line) {
        bool atStart = !isOpen;
        for (qsizetype i = 0; i < line.size(); ++i) {
            const QStringView rest = line.sliced(i);
            if (backslashed_ && (rest.startsWith(u"\\\"") || rest.startsWith(u"\\\\"))) {
                // Doubling a quote gives one only within a quoted field.
                isFaulty = isFaulty || (line[++i] == '"' && !isOpen);
            } else if (isOpen && rest.startsWith(u"\"\"")) {
                ++i;
            } else if (isOpen && line[i] == '"') {
                isOpen = false;
                isFaulty = isFaulty || !endsField(rest.sliced(1));
            } else if (isOpen) {
                quotesDelimiter = quotesDelimiter || rest.startsWith(delimiter_);
            } else if (atStart && line[i] == '"') {
                isOpen = true;
                hasQuoted = true;
            } else if (const qsizetype size = delimiterAt(rest); size > 0) {
                i += size - 1;
                atStart = true;
                continue;
            }
            atStart = false;
        }
    }

    bool isSound() const { return !isFaulty && !isOpen; }

    bool isOpen = false;
    bool isFaulty = false;
    bool hasQuoted = false;
    bool quotesDelimiter = false;

private:
    qsizetype delimiterAt(QStringView text) const {
        const bool spaced = delimiter_.size() == 2 && delimiter_[1] == ' ';
        return text.startsWith(delimiter_) ? delimiter_.size() : spaced && text.startsWith(delimiter_[0]) ? 1 : 0;
    }

    bool endsField(QStringView rest) const {
        while (rest.startsWith(' ') && delimiterAt(rest) == 0) {
            rest = rest.sliced(1);
        }
        return rest.isEmpty() || delimiterAt(rest) > 0;
    }

    const QString& delimiter_;
    bool backslashed_;
};

/// Whether the lines, each taken by itself, look as if their writer knew no quoting.
class PlainLines {
public:
    void take(const QString& line, const QString& delimiter) {
        QuoteTracker alone(delimiter, false);
        alone.take(line);
        const qsizetype width =
            line.count(delimiter.size() == 2 && delimiter[1] == ' ' ? delimiter.left(1) : delimiter);
        ++widths_[width];
        if (!alone.isSound()) {
            ++faultyWidths_[width];
        } else if (alone.hasQuoted) {
            ++quoted_;
            needQuotes_ = needQuotes_ || alone.quotesDelimiter;
        }
    }

    bool arePlain() const {
        const auto [usual, lines] =
            *std::ranges::max_element(widths_, {}, [](const auto& each) { return each.second; });
        return !needQuotes_ && faultyWidths_.size() == 1 && faultyWidths_.contains(usual) &&
               (quoted_ <= faultyWidths_.at(usual) || 4 * quoted_ < lines);
    }

private:
    std::map<qsizetype, qint64> widths_;
    std::map<qsizetype, qint64> faultyWidths_;
    qint64 quoted_ = 0;
    bool needQuotes_ = false;
};

} // namespace

std::optional<StrayQuote> findStrayQuote(const QStringList& paths, int encoding, const QString& delimiter) {
    std::optional<StrayQuote> stray;
    bool areBackslashed = true;
    PlainLines plain;
    for (const QString& path : paths) {
        QuoteTracker doubled(delimiter, false);
        QuoteTracker backslashed(delimiter, true);
        std::pair<qint64, QString> rowStart;
        readLines(path, encoding, [&](const QString& line, qint64 number) {
            if (doubled.isSound()) {
                rowStart = {number, line};
            }
            doubled.take(line);
            backslashed.take(line);
            if (!line.isEmpty()) {
                plain.take(line, delimiter);
            }
            return true;
        });
        areBackslashed = areBackslashed && backslashed.isSound();
        if (!doubled.isSound() && !stray) {
            stray = {"Line " + counted(rowStart.first) + " of " + QFileInfo(path).fileName() + " (" +
                     quoted(rowStart.second) + ")"};
        }
    }
    if (stray && (areBackslashed || plain.arePlain())) {
        stray->suited = areBackslashed ? sources::Quotes::Backslashed : sources::Quotes::Plain;
    }
    return stray;
}

} // namespace millrace::infer
