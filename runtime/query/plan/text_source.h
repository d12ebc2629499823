#pragma once

#include "runtime/query/engine/statement.h"
#include "runtime/query/plan/scalar.h"

#include <QJsonObject>

namespace millrace::plan {

/// Reads text on all cores. Its columns are the row's ordinal, each field as text, and any conversions.
class TextFeed : public engine::Feed {
public:
    /// Adds a value and an error column that hold `conversion`, a Call of a Converter, of a field.
    /// False if the reader has no direct route to that type.
    virtual bool addConversion(int field, const ScalarPtr& conversion, const QString& value, const QString& error) = 0;
};

/// What a TextScan reads. It is immutable, so threads share it.
class TextSource {
public:
    virtual ~TextSource() = default;

    virtual RowCursor open() const = 0;

    /// The path of its file. Empty for any other text.
    virtual QString file() const = 0;

    /// How that file is read, for another process to read it alike.
    virtual QJsonObject format() const = 0;

    virtual std::shared_ptr<TextFeed> feed(const std::function<QString()>& newName) const = 0;

    // A reader that does these itself stays parallel, and goes on converting the types of later steps.
    virtual std::shared_ptr<const TextSource> skipping(std::int64_t rows) const = 0;
    virtual std::shared_ptr<const TextSource> requiringEmpty(int field) const = 0;
};

} // namespace millrace::plan
