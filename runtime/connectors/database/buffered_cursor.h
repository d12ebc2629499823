#pragma once

#include "runtime/connectors/database/buffered_rows.h"
#include "runtime/query/remote/relation.h"

namespace millrace::database {

/// The one reader of some rows.
class BufferedCursor final : public remote::Cursor {
public:
    explicit BufferedCursor(std::shared_ptr<BufferedRows> rows) : rows_(std::move(rows)) {}

    const std::vector<std::string_view>* next() override {
        return rows_->next(position_, row_) ? &row_.cells : nullptr;
    }

private:
    std::shared_ptr<BufferedRows> rows_;
    BufferedRows::Position position_;
    RawRow row_;
};

} // namespace millrace::database
