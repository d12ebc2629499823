#pragma once

#include <QByteArrayList>
#include <QString>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

namespace millrace::database {

/// One row as a database's client library gives it. A null cell has no data.
struct RawRow {
    std::vector<std::string_view> cells;

    /// What the cells lie in: memory of that library, or copies.
    std::unique_ptr<void, void (*)(void*)> lent{nullptr, nullptr};
    QByteArrayList copies;

    void clear();
    void add(const std::optional<QByteArray>& cell);
};

/// Puts the next row in its argument, or returns false at the end. It owns its connection.
using RawCursor = std::function<bool(RawRow&)>;

/// The rows of one statement. They come straight from the connection until that is needed for something else, and from
/// then on out of a file. Any thread may use it.
class BufferedRows {
public:
    /// How far one reader has come.
    struct Position {
        size_t block = 0;
        size_t offset = 0;
        std::string bytes; ///< Of that block, once they have been needed.
    };

    /// With `keepsAll`, any number of readers each get all rows. Otherwise there is one.
    BufferedRows(RawCursor source, bool keepsAll) : source_(std::move(source)), keepsAll_(keepsAll) {}

    /// The cells last until the next call with the same row and position.
    bool next(Position& position, RawRow& row);

    /// Reads the rest into the file, and lets go of the source. What that raises, a reader gets in its turn.
    void detach();

    /// Lets go of the source, when nothing will be read any more.
    void discard();

private:
    struct Block {
        qint64 start = 0;
        qint64 packedSize = 0;
        size_t size = 0;
    };

    bool fetch(RawRow& row, bool keeps);
    void keep(const RawRow& row);
    bool readKept(Position& position, RawRow& row) const;
    std::string unpacked(const Block& block) const;

    std::mutex mutex_;
    RawCursor source_;
    bool keepsAll_;
    std::exception_ptr failure_;
    std::shared_ptr<const QString> file_;
    std::vector<Block> blocks_;
    std::string tail_; ///< The rows after the last block.
};

} // namespace millrace::database
