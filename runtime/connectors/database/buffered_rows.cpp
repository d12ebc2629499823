#include "runtime/connectors/database/buffered_rows.h"

#include "model/failure.h"
#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/downloads.h"
#include "runtime/values/context/context.h"

#include <QFile>

#include <snappy.h>

#include <cstring>

namespace millrace::database {
namespace {

// A row is its number of cells, and then the size and the bytes of each.
using Size = std::uint32_t;
constexpr Size null = std::numeric_limits<Size>::max();

void appendSize(std::string& bytes, Size size) {
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
}

Size takeSize(BufferedRows::Position& position) {
    Size size = 0;
    std::memcpy(&size, position.bytes.data() + position.offset, sizeof size);
    position.offset += sizeof size;
    return size;
}

Failure fileFailure(const QFile& file) {
    return Failure("Could not keep the rows of a database in '" + file.fileName() + "': " + file.errorString() + '.');
}

} // namespace

void RawRow::clear() {
    cells.clear();
    copies.clear();
}

void RawRow::add(const std::optional<QByteArray>& cell) {
    if (cell) {
        copies << *cell;
        cells.emplace_back(copies.constLast().constData(), cell->size());
    } else {
        cells.emplace_back();
    }
}

bool BufferedRows::next(Position& position, RawRow& row) {
    const std::scoped_lock lock(mutex_);
    if (readKept(position, row)) {
        return true;
    }
    const bool more = fetch(row, keepsAll_);
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    position.block = blocks_.size();
    position.offset = tail_.size();
    position.bytes.clear();
    return more;
}

void BufferedRows::detach() {
    const std::scoped_lock lock(mutex_);
    for (RawRow row; fetch(row, true);) {
        m::checkCancelled();
    }
}

void BufferedRows::discard() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(source_, nullptr)) {
        failure_ = std::make_exception_ptr(Cancelled());
    }
}

bool BufferedRows::fetch(RawRow& row, bool keeps) {
    try {
        row.clear();
        if (source_ && source_(row)) {
            if (keeps) {
                keep(row);
            }
            return true;
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
    source_ = nullptr;
    return false;
}

void BufferedRows::keep(const RawRow& row) {
    constexpr size_t blockSize = 1 << 16;
    appendSize(tail_, Size(row.cells.size()));
    for (const std::string_view cell : row.cells) {
        appendSize(tail_, cell.data() == nullptr ? null : Size(cell.size()));
        tail_ += cell;
    }
    if (tail_.size() < blockSize) {
        return;
    }
    std::string packed;
    snappy::Compress(tail_.data(), tail_.size(), &packed);
    file_ = file_ ? file_ : connections::access().downloads->newFile();
    QFile file(*file_);
    const Block block{blocks_.empty() ? 0 : blocks_.back().start + blocks_.back().packedSize, std::ssize(packed),
                      tail_.size()};
    if (!file.open(QIODevice::Append | QIODevice::Unbuffered) ||
        file.write(packed.data(), block.packedSize) != block.packedSize) {
        throw fileFailure(file);
    }
    blocks_.push_back(block);
    tail_.clear();
}

bool BufferedRows::readKept(Position& position, RawRow& row) const {
    if (position.block < blocks_.size() && position.offset == blocks_[position.block].size) {
        position = {position.block + 1};
    }
    const bool inTail = position.block == blocks_.size();
    if (inTail && position.offset == tail_.size()) {
        return false;
    }
    if (position.offset >= position.bytes.size()) {
        position.bytes = inTail ? tail_ : unpacked(blocks_[position.block]);
    }
    row.cells.resize(takeSize(position));
    for (std::string_view& cell : row.cells) {
        const Size size = takeSize(position);
        cell = size == null ? std::string_view() : std::string_view(position.bytes).substr(position.offset, size);
        position.offset += cell.size();
    }
    return true;
}

std::string BufferedRows::unpacked(const Block& block) const {
    QFile file(*file_);
    const bool found = file.open(QIODevice::ReadOnly | QIODevice::Unbuffered) && file.seek(block.start);
    const QByteArray packed = found ? file.read(block.packedSize) : QByteArray();
    std::string bytes;
    if (!snappy::Uncompress(packed.constData(), packed.size(), &bytes) || bytes.size() != block.size) {
        throw fileFailure(file);
    }
    return bytes;
}

} // namespace millrace::database
