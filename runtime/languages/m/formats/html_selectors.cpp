#include "runtime/languages/m/formats/html_page.h"
#include "runtime/values/context/context.h"
#include "runtime/values/error.h"

#include <QRegularExpression>

namespace millrace::html {
namespace {

using Set = std::vector<bool>;

bool hasWord(const QString& words, const QString& word) {
    return words.contains(word) && words.simplified().split(' ').contains(word);
}

/// `operation` is the character before the equals sign, or that sign itself.
bool valueMatches(const QString& value, QChar operation, const QString& wanted) {
    switch (operation.unicode()) {
    case '=':
        return value == wanted;
    case '|':
        return value == wanted || value.startsWith(wanted + '-');
    case '~':
        return !wanted.isEmpty() && hasWord(value, wanted);
    case '^':
        return !wanted.isEmpty() && value.startsWith(wanted);
    case '$':
        return !wanted.isEmpty() && value.endsWith(wanted);
    default:
        return !wanted.isEmpty() && value.contains(wanted);
    }
}

/// The positions `step * n + offset`, for n from 0 up.
struct Series {
    std::int64_t step = 0;
    std::int64_t offset = 1;

    bool contains(std::int64_t position) const {
        return step == 0 ? position == offset : (position - offset) % step == 0 && (position - offset) / step >= 0;
    }
};

/// Reads a selector from left to right, narrowing a set of elements as it goes.
class Matcher {
public:
    Matcher(const Page& page, QString selectors)
        : page_(page), size_(int(page.elements.size())), text_(std::move(selectors)) {}

    Set run() {
        Set matched = alternatives();
        if (at_ < text_.size()) {
            refuseHere();
        }
        return matched;
    }

private:
    [[noreturn]] void refuse(const QString& reason) const {
        throw m::expressionError("The CSS selector '" + text_ + "' cannot be used: " + reason, text_);
    }
    [[noreturn]] void refuseHere() const {
        refuse(at_ < text_.size() ? QString("character %1 is out of place.").arg(at_ + 1) : "it ends too early.");
    }

    QChar peek() const { return at_ < text_.size() ? text_[at_] : QChar(); }
    bool atOneOf(QStringView characters) const { return characters.contains(peek()); }

    bool accept(char wanted) {
        const bool found = peek() == wanted;
        at_ += found ? 1 : 0;
        return found;
    }

    void skipSpace() {
        while (peek().isSpace()) {
            ++at_;
        }
    }

    void close(char bracket) {
        skipSpace();
        if (!accept(bracket)) {
            refuseHere();
        }
    }

    /// One character of a name or a string, which may be written as an escape.
    QString character() {
        static const QRegularExpression code("\\G([0-9A-Fa-f]{1,6})\\s?");
        if (accept('\\')) {
            if (const auto match = code.match(text_, at_); match.hasMatch()) {
                at_ = match.capturedEnd();
                const char32_t point = match.captured(1).toUInt(nullptr, 16);
                return QString::fromUcs4(&point, 1);
            }
        }
        if (at_ == text_.size()) {
            refuseHere();
        }
        return text_.mid(at_++, 1);
    }

    bool atName() const { return peek().isLetterOrNumber() || peek().unicode() > 0x7F || atOneOf(u"-_\\"); }

    QString name() {
        if (!atName()) {
            refuseHere();
        }
        QString read;
        while (atName()) {
            read += character();
        }
        return read;
    }

    QString stringOrName() {
        skipSpace();
        if (!atOneOf(u"\"'")) {
            return name();
        }
        QString read;
        for (const char quote = text_.at(at_++).toLatin1(); !accept(quote);) {
            read += character();
        }
        return read;
    }

    void keep(Set& set, const std::function<bool(int)>& test) const {
        m::checkCancelled();
        for (int element = 0; element < size_; ++element) {
            set[element] = set[element] && test(element);
        }
    }

    const Element& at(int element) const { return page_.elements[element]; }

    Set alternatives() {
        m::checkStack();
        Set any(size_);
        do {
            const Set one = chain();
            std::transform(any.begin(), any.end(), one.begin(), any.begin(), std::logical_or());
        } while (accept(','));
        return any;
    }

    /// How an element stands to the one on the left of a combinator.
    struct Relation {
        int Element::* link;
        bool atAnyDistance;
    };

    Relation combinator() {
        const bool sibling = atOneOf(u"+~");
        const bool direct = atOneOf(u"+>");
        at_ += sibling || direct ? 1 : 0;
        skipSpace();
        return {sibling ? &Element::previous : &Element::parent, !direct};
    }

    bool atEndOfChain() {
        const qsizetype before = at_;
        skipSpace();
        const bool ends = at_ == text_.size() || atOneOf(u",)");
        if (!ends && at_ == before && !atOneOf(u">+~")) {
            refuseHere();
        }
        return ends;
    }

    Set chain() {
        skipSpace();
        Set left = compound();
        while (!atEndOfChain()) {
            const auto [link, atAnyDistance] = combinator();
            Set reached(size_);
            for (int element = 0; element < size_; ++element) {
                const int other = at(element).*link;
                reached[element] = other >= 0 && (left[other] || (atAnyDistance && reached[other]));
            }
            left = compound();
            keep(left, [&](int element) { return bool(reached[element]); });
        }
        return left;
    }

    /// The elements from which the chain that follows leads to a match, as `:has` needs them.
    Set originsOfChain() {
        m::checkStack();
        skipSpace();
        const auto [link, atAnyDistance] = combinator();
        Set targets = compound();
        if (!atEndOfChain()) {
            const Set leading = originsOfChain();
            keep(targets, [&](int element) { return bool(leading[element]); });
        }
        Set origins(size_);
        for (int element = size_ - 1; element >= 0; --element) {
            const int other = at(element).*link;
            if (other >= 0 && (targets[element] || (atAnyDistance && origins[element]))) {
                origins[other] = true;
            }
        }
        return origins;
    }

    Set compound() {
        Set set(size_, true);
        if (atName()) {
            keep(set, [&, tag = name().toLower()](int element) { return at(element).tag == tag; });
        } else if (!accept('*') && !atOneOf(u"#.[:")) {
            refuseHere();
        }
        while (atOneOf(u"#.[:")) {
            if (accept('#')) {
                keepWithAttribute(set, "id", '=', name());
            } else if (accept('.')) {
                keepWithAttribute(set, "class", '~', name());
            } else if (accept('[')) {
                attribute(set);
            } else if (accept(':')) {
                pseudoClass(set);
            }
        }
        return set;
    }

    /// A null `operation` asks only that the attribute is there.
    void keepWithAttribute(Set& set, const QString& key, QChar operation, const QString& wanted,
                           bool anyCase = false) const {
        keep(set, [&](int element) {
            const QString* value = at(element).attribute(key);
            if (!value || operation.isNull()) {
                return value != nullptr;
            }
            return anyCase ? valueMatches(value->toLower(), operation, wanted.toLower())
                           : valueMatches(*value, operation, wanted);
        });
    }

    void attribute(Set& set) {
        skipSpace();
        const QString key = name().toLower();
        skipSpace();
        if (accept(']')) {
            keepWithAttribute(set, key, {}, {});
            return;
        }
        const QChar operation = atOneOf(u"~|^$*") ? text_.at(at_++) : QChar('=');
        close('=');
        const QString wanted = stringOrName();
        skipSpace();
        const bool anyCase = accept('i');
        close(']');
        keepWithAttribute(set, key, operation, wanted, anyCase);
    }

    Series series() {
        static const QRegularExpression form(
            R"(\G\s*(?:(odd|even)|([+-]?)(\d{0,9})n(?:\s*([+-])\s*(\d{1,9}))?|([+-]?\d{1,9})))",
            QRegularExpression::CaseInsensitiveOption);
        const QRegularExpressionMatch match = form.match(text_, at_);
        if (!match.hasMatch()) {
            refuseHere();
        }
        at_ = match.capturedEnd();
        if (match.hasCaptured(1)) {
            return {2, match.captured(1).toLower() == "odd" ? 1 : 0};
        }
        if (match.hasCaptured(6)) {
            return {0, match.captured(6).toInt()};
        }
        const QString step = match.captured(2) + (match.capturedLength(3) == 0 ? "1" : match.captured(3));
        return {step.toInt(), (match.captured(4) + match.captured(5)).toInt()};
    }

    /// `kind` is the end of a pseudo-class's name: "child" or "of-type".
    void keepAtPositions(Set& set, const QString& kind, bool fromEnd, Series positions) const {
        m::checkCancelled();
        const bool byTag = kind == "of-type";
        QHash<std::pair<int, QString>, int> counts;
        for (int step = 0; step < size_; ++step) {
            const int element = fromEnd ? size_ - 1 - step : step;
            const int position = ++counts[{at(element).parent, byTag ? at(element).tag : QString()}];
            set[element] = set[element] && positions.contains(position);
        }
    }

    void pseudoClass(Set& set) {
        static const QRegularExpression positional("^(first|last|only|nth|nth-last)-(child|of-type)$");
        const QString called = name().toLower();
        const QRegularExpressionMatch parts = positional.match(called);
        const QString which = parts.captured(1);
        if (accept('(')) {
            if (which.startsWith("nth")) {
                keepAtPositions(set, parts.captured(2), which == "nth-last", series());
            } else {
                pseudoFunction(set, called);
            }
            close(')');
        } else if (which == "first" || which == "last") {
            keepAtPositions(set, parts.captured(2), which == "last", {});
        } else if (which == "only") {
            keepAtPositions(set, parts.captured(2), false, {});
            keepAtPositions(set, parts.captured(2), true, {});
        } else if (called == "root") {
            keep(set, [&](int element) { return at(element).parent < 0; });
        } else if (called == "empty") {
            keep(set, [&](int element) {
                const bool isParent = element + 1 < size_ && at(element + 1).parent == element;
                return !isParent && page_.textOf(at(element)).isEmpty();
            });
        } else {
            refuse("Millrace does not support :" + called + ".");
        }
    }

    void pseudoFunction(Set& set, const QString& called) {
        if (called == "not" || called == "is" || called == "where") {
            keep(set,
                 [inner = alternatives(), wanted = called != "not"](int element) { return inner[element] == wanted; });
        } else if (called == "has") {
            std::vector<Set> origins;
            do {
                origins.push_back(originsOfChain());
            } while (accept(','));
            keep(set, [&](int element) {
                return std::ranges::any_of(origins, [&](const Set& each) { return each[element]; });
            });
        } else if (called == "contains") {
            keep(set, [&, part = stringOrName()](int element) { return page_.textOf(at(element)).contains(part); });
        } else {
            refuse("Millrace does not support :" + called + "().");
        }
    }

    const Page& page_;
    int size_;
    const QString text_;
    qsizetype at_ = 0;
};

} // namespace

std::vector<bool> select(const Page& page, const QString& selectors) {
    return Matcher(page, selectors).run();
}

} // namespace millrace::html
