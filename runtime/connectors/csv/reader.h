#pragma once

#include "runtime/connectors/csv/source.h"
#include "runtime/values/text/decoding.h"

#include <mutex>
#include <span>

/// Reading goes in two stages: one thread at a time cuts the text into blocks of whole rows, and each thread then
/// splits its own block into fields.
namespace millrace::csv {

/// Why a row cannot be read.
enum class Fault : std::uint8_t { Encoding, OpenQuote, StrayQuote, TooLong, TooWide, NotEmpty };

/// Whole rows in UTF-8, ending with a line break.
struct Block {
    /// Readable past the end, so that scans and copies can go a word at a time.
    static constexpr size_t padding = 16;

    std::string buffer;
    size_t position = 0;
    size_t end = 0;
    std::int64_t ordinal = 0;           ///< Of the row at `position`. It grows from row to row, not always by one.
    size_t faultAt = std::string::npos; ///< The offset of the first fault that is known.
    Fault fault = Fault::Encoding;

    bool atEnd() const { return position == end; }

    /// Whether the fault lies in the rows that have been split.
    bool metFault() const { return faultAt < position; }

    void noteFault(Fault kind, size_t at) {
        if (at < faultAt) {
            fault = kind;
            faultAt = at;
        }
    }
};

/// Splits the row at the block's position, removing quotes in place. Stores up to `capacity` fields, `stride`
/// apart, and returns how many the row has.
size_t splitRow(Block& block, const Dialect& dialect, std::string_view* fields, size_t capacity, size_t stride);

/// Passes over a row that is no part of the table, such as a title, where text may follow a closing quote.
size_t skipRow(Block& block, const Dialect& dialect);

/// Whether a row that `splitRow` has stored holds a value in a field that must be empty.
inline bool fillsEmptyField(const Source& source, const std::string_view* fields, size_t stride) {
    return std::ranges::any_of(source.emptyFields, [&](int field) {
        return fields[field * stride].find_first_not_of(" \t") != std::string_view::npos;
    });
}

class BlockCutter {
public:
    explicit BlockCutter(std::shared_ptr<const Source> source);

    /// False at the end. Any thread may call it.
    bool next(Block& block);

    const Source& source() const { return *source_; }

    /// For whoever has met a fault. Blocks do not know the numbers of their rows, and another thread may hold an
    /// earlier fault, so this reads the source again up to its first.
    m::Error firstFault() const;

private:
    bool cut(Block& block);
    m::Error describe(const Block& block, std::string_view original, const QString& place, size_t fields) const;
    size_t wholeRowsIn(std::string_view text) const;

    std::shared_ptr<const Source> source_;
    std::mutex mutex_;
    std::optional<text::Utf8Reader> reader_;
    std::string rest_;
    std::int64_t offset_ = 0;
    std::int64_t toSkip_;
};

/// Reads batches of rows, as columns of fields.
class FieldReader {
public:
    explicit FieldReader(std::shared_ptr<BlockCutter> cutter, size_t maxRows);

    /// The number of rows, or 0 at the end. Their fields last until the next call.
    size_t next();

    std::span<const std::string_view> column(size_t position) const { return {&fields_[position * maxRows_], rows_}; }
    std::int64_t ordinal(size_t row) const { return block_.ordinal - std::int64_t(rows_ - row); }

private:
    std::shared_ptr<BlockCutter> cutter_;
    size_t maxRows_;
    size_t rows_ = 0;
    bool hasWarned_ = false;
    Block block_;
    std::vector<std::string_view> fields_;
};

} // namespace millrace::csv
