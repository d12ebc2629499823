#include "runtime/connectors/csv/reader.h"

#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace millrace::csv {
namespace {

bool isLineBreak(char c) {
    return c == '\n' || c == '\r';
}

/// The first `mark` or line break. The block's last line break makes sure that there is one.
char* findMarkOrLineBreak(char* from, char mark) {
#ifdef __SSE2__
    for (;; from += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
        const auto matches = [&](char wanted) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)); };
        if (const unsigned found = _mm_movemask_epi8(matches(mark) | matches('\n') | matches('\r'))) {
            return from + std::countr_zero(found);
        }
    }
#else
    while (*from != mark && !isLineBreak(*from)) {
        ++from;
    }
    return from;
#endif
}

/// Reads any field. Its text moves left over the quotes that are removed.
class FieldScanner {
public:
    FieldScanner(char* from, Block& block, const Dialect& dialect)
        : at(from), begin_(from), out_(from), last_(block.buffer.data() + block.end - 1), block_(block),
          dialect_(dialect) {}

    std::string_view scan() {
        if (*at == '"') {
            const char* opening = at;
            begin_ = ++out_;
            quoted();
            if (endsField(at)) {
                return {begin_, out_};
            }
            if (closedByAnotherField()) {
                noteOpenQuote(opening);
            } else if (dialect_.checksQuotes && textFollows()) {
                block_.noteFault(Fault::StrayQuote, opening - block_.buffer.data());
            }
        }
        while (!endsField(at)) {
            if (*at == '"' && dialect_.quotesAnywhere) {
                quoted();
            } else {
                *out_++ = *at++;
            }
        }
        return {begin_, out_};
    }

    char* at;

private:
    bool endsField(const char* place) const { return isLineBreak(*place) || dialect_.delimiterAt({place, last_}) > 0; }

    bool textFollows() const {
        const char* next = at;
        while (*next == ' ' && !endsField(next)) {
            ++next;
        }
        return !endsField(next);
    }

    /// For a quote that text follows. If it took a line break along, or stands where a field starts, it was meant to
    /// open that text.
    bool closedByAnotherField() const {
        const std::string_view inside(begin_, out_);
        return dialect_.quotedLineBreaks && !dialect_.quotesAnywhere && textFollows() &&
               (std::ranges::any_of(inside, isLineBreak) || dialect_.endsWithDelimiter(inside));
    }

    void noteOpenQuote(const char* quote) { block_.noteFault(Fault::OpenQuote, quote - block_.buffer.data()); }

    void quoted() {
        for (const char* opening = at++;;) {
            char* stop = findMarkOrLineBreak(at, '"');
            if (out_ != at) {
                std::memmove(out_, at, stop - at);
            }
            out_ += stop - at;
            at = stop;
            if (*at != '"') {
                if (!dialect_.quotedLineBreaks) {
                    return;
                }
                if (at == last_) {
                    return noteOpenQuote(opening);
                }
            } else if (*++at != '"') {
                return;
            }
            *out_++ = *at++;
        }
    }

    char* begin_;
    char* out_;
    const char* last_;
    Block& block_;
    const Dialect& dialect_;
};

} // namespace

size_t Dialect::delimiterAt(std::string_view text) const {
    if (delimiters.empty()) {
        return std::min(text.find_first_not_of(" \t"), text.size());
    }
    const auto found =
        std::ranges::find_if(delimiters, [&](const std::string& each) { return text.starts_with(each); });
    return found == delimiters.end() ? 0 : found->size();
}

bool Dialect::endsWithDelimiter(std::string_view text) const {
    if (delimiters.empty()) {
        return text.ends_with(' ') || text.ends_with('\t');
    }
    return std::ranges::any_of(delimiters, [&](const std::string& each) { return text.ends_with(each); });
}

size_t splitRow(Block& block, const Dialect& dialect, std::string_view* fields, size_t capacity, size_t stride) {
    const bool oneByte = dialect.delimiters.size() == 1 && dialect.delimiters[0].size() == 1;
    const bool plain = oneByte && !dialect.quotesAnywhere;
    const char delimiter = oneByte ? dialect.delimiters[0][0] : '\n';
    char* const base = block.buffer.data();
    char* at = base + block.position;
    size_t count = 0;
    for (;;) {
        std::string_view field;
        if (plain && *at != '"') {
            char* stop = findMarkOrLineBreak(at, delimiter);
            field = {at, stop};
            at = stop;
        } else {
            FieldScanner scanner(at, block, dialect);
            field = scanner.scan();
            at = scanner.at;
        }
        if (count < capacity) {
            fields[count * stride] = field;
        }
        ++count;
        if (isLineBreak(*at)) {
            break;
        }
        at += oneByte ? 1 : dialect.delimiterAt({at, base + block.end});
    }
    const size_t lineBreak = at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    block.position = std::min(at - base + lineBreak, block.end);
    ++block.ordinal;
    return count;
}

size_t skipRow(Block& block, const Dialect& dialect) {
    if (!dialect.checksQuotes) {
        return splitRow(block, dialect, nullptr, 0, 0);
    }
    Dialect unchecked = dialect;
    unchecked.checksQuotes = false;
    return splitRow(block, unchecked, nullptr, 0, 0);
}

} // namespace millrace::csv
