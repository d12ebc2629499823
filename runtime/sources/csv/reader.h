#pragma once

#include "runtime/sources/csv/source.h"

#include <QIODevice>
#include <QStringDecoder>

#include <mutex>
#include <span>

/// Reading goes in two stages: one thread at a time cuts the text into blocks of whole rows, and each thread then
/// splits its own block into fields.
namespace millrace::csv {

/// Whole rows in UTF-8, ending with a line break.
struct Block {
    /// Readable past the end, so that scans and copies can go a word at a time.
    static constexpr size_t padding = 16;

    std::string buffer;
    size_t position = 0;
    size_t end = 0;
    std::int64_t ordinal = 0; ///< Of the row at `position`. It grows from row to row, not always by one.

    bool atEnd() const { return position == end; }
};

/// Splits the row at the block's position, removing quotes in place. Stores up to `capacity` fields, `stride`
/// apart, and returns how many the row has.
size_t splitRow(Block& block, const Dialect& dialect, std::string_view* fields, size_t capacity, size_t stride);

class BlockCutter {
public:
    explicit BlockCutter(std::shared_ptr<const Source> source);

    /// False at the end. Any thread may call it.
    bool next(Block& block);

    const Source& source() const { return *source_; }

private:
    bool cut(Block& block);
    bool read(std::string& text, size_t count);
    size_t wholeRowsIn(std::string_view text) const;

    std::shared_ptr<const Source> source_;
    std::mutex mutex_;
    std::unique_ptr<QIODevice> device_;
    bool ended_ = false;
    std::optional<QStringDecoder> decoder_;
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
    size_t excess_ = 0;
    bool hasWarned_ = false;
    Block block_;
    std::vector<std::string_view> fields_;
};

} // namespace millrace::csv
