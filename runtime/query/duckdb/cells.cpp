#include "runtime/query/duckdb/cells.h"

#include "runtime/values/binary.h"
#include "runtime/values/list.h"
#include "runtime/values/record.h"
#include "runtime/values/text/code_pages.h"
#include "runtime/values/type.h"
#include "runtime/values/whole_text.h"

#include <QStringEncoder>
#include <QVarLengthArray>

namespace millrace::plan {
namespace {

using m::Kind;
using m::Value;

class Encoder {
public:
    template <typename T>
    void put(T plain) {
        bytes.append(reinterpret_cast<const char*>(&plain), qsizetype(sizeof(plain)));
    }

    void putBytes(QByteArrayView content) {
        put(content.size());
        bytes.append(content.data(), content.size());
    }

    void putText(const QString& text) { putBytes({reinterpret_cast<const char*>(text.utf16()), text.size() * 2}); }

    /// The detail of an error may be anything, so of nested values it keeps as much as a message could use.
    void putValue(const Value& value, int depth = 0) {
        constexpr int maxDepth = 4;
        const bool dropped =
            value.is(Kind::Table) || value.is(Kind::Function) || (depth == maxDepth && !value.isScalar());
        put(dropped ? Kind::Null : value.kind());
        switch (dropped ? Kind::Null : value.kind()) {
        case Kind::Null:
            return;
        case Kind::Number:
            return put(value.number());
        case Kind::DateTimeZone:
            put(value.dateTimeZone().local);
            return put(value.dateTimeZone().offsetMinutes);
        case Kind::Text:
            return putText(value.text());
        case Kind::Binary:
            return putBytes(value.binary().bytes());
        case Kind::Type:
            put(value.type().assertion());
            return putText(value.type().claim);
        case Kind::List:
            return putItems(value.list(), depth);
        case Kind::Record:
            putValue(m::makeList(value.record().names()->list()));
            return putValue(m::makeList(value.record().fields()), depth);
        default:
            return put(value.ticks());
        }
    }

    /// A double or a whole number that stands alone is short enough for the engine to keep in place.
    void putScalar(const Value& value) {
        if (!value.is(Kind::Number) || value.number().form() == m::Number::Form::Decimal) {
            return putValue(value);
        }
        const m::Number& number = value.number();
        put(Kind::Number);
        put(number.form());
        put(number.isExact() ? std::int64_t(number.unscaled()) : std::bit_cast<std::int64_t>(number.toDouble()));
    }

    std::string_view view() const { return {bytes.data(), size_t(bytes.size())}; }

    QVarLengthArray<char, 256> bytes;

private:
    void putItems(const m::List& list, int depth) {
        constexpr int maxItems = 1000;
        const m::ItemCursor next = list.open();
        m::Lazy item;
        for (int count = 0; count < maxItems && next(item); ++count) {
            put(true);
            putValue(item.error() ? Value() : item.get(), depth + 1);
        }
        put(false);
    }
};

class Decoder {
public:
    explicit Decoder(std::string_view bytes) : rest_(bytes) {}

    template <typename T>
    T take() {
        T plain;
        std::memcpy(static_cast<void*>(&plain), takeBytes(sizeof(T)).data(), sizeof(T));
        return plain;
    }

    bool isAtEnd() const { return rest_.empty(); }

    QString takeText() {
        const std::string_view content = takeBytes(take<qsizetype>());
        QString text(std::ssize(content) / 2, Qt::Uninitialized);
        std::memcpy(static_cast<void*>(text.data()), content.data(), content.size());
        return text;
    }

    Value takeScalar() {
        constexpr size_t shortNumberSize = sizeof(Kind) + sizeof(m::Number::Form) + sizeof(double);
        if (rest_.size() != shortNumberSize || Kind(rest_[0]) != Kind::Number) {
            return takeValue();
        }
        take<Kind>();
        return take<m::Number::Form>() == m::Number::Form::Double ? Value(take<double>()) : Value(take<std::int64_t>());
    }

    Value takeValue() {
        switch (take<Kind>()) {
        case Kind::Logical:
            return take<m::Ticks>() != 0;
        case Kind::Number:
            return take<m::Number>();
        case Kind::Time:
            return take<m::Time>();
        case Kind::Date:
            return take<m::DateTime>().date();
        case Kind::DateTime:
            return take<m::DateTime>();
        case Kind::DateTimeZone:
            return m::DateTimeZone{take<m::DateTime>(), take<int>()};
        case Kind::Duration:
            return take<m::Duration>();
        case Kind::Text:
            return takeText();
        case Kind::Binary:
            return m::makeBinary(QByteArrayView(takeBytes(take<qsizetype>())).toByteArray());
        case Kind::Type: {
            const auto [kind, nullable] = take<syntax::Assertion>();
            return m::makeType({.kind = kind, .nullable = nullable, .claim = takeText()});
        }
        case Kind::List: {
            std::vector<m::Lazy> items;
            while (take<bool>()) {
                items.emplace_back(takeValue());
            }
            return m::makeList(std::move(items));
        }
        case Kind::Record: {
            const auto names = m::make<m::Names>(takeValue().list().texts());
            return m::make<m::Record>(names, takeValue().list().items());
        }
        default:
            return {};
        }
    }

private:
    std::string_view takeBytes(size_t count) {
        if (count > rest_.size()) {
            throw Failure("A staged value is damaged. Refresh the dataflow again.");
        }
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }

    std::string_view rest_;
};

void copyBytes(engine::Vector& vector, size_t row, const QByteArray& bytes) {
    vector.copyBytes(row, {bytes.constData(), size_t(bytes.size())});
}

void copyText(engine::Vector& vector, size_t row, const QString& text) {
    thread_local QStringEncoder encoder(QStringEncoder::Utf8, QStringEncoder::Flag::Stateless);
    QVarLengthArray<char, 256> bytes(encoder.requiredSpace(text.size()));
    vector.copyBytes(row, {bytes.data(), encoder.appendToBuffer(bytes.data(), text)});
}

m::Int128 digitsOrError(const Value& value, Proven type) {
    if (const auto digits = storedDigits(value.number(), type)) {
        return *digits;
    }
    const QString wanted =
        type == PhysicalType::Integer ? "a whole number" : QString("a number of %1 decimal places").arg(type.scale);
    throw m::expressionError(
        "We cannot convert the value " + value.number().toString() + " to " + wanted + " without changing it.", value);
}

} // namespace

qint64 StatementContext::keep(Value value) {
    const std::scoped_lock lock(mutex_);
    kept_.push_back(std::move(value));
    return std::ssize(kept_) - 1;
}

Value StatementContext::kept(qint64 number) {
    m::needEvaluator(); // It may still be lazy.
    const std::scoped_lock lock(mutex_);
    return kept_.at(number);
}

QByteArray encode(const Value& scalar) {
    Encoder encoder;
    encoder.putScalar(scalar);
    return QByteArrayView(encoder.view()).toByteArray();
}

QByteArray encode(const m::Error& error) {
    const auto& [reason, message, detail, format, parameters, code] = error.fields();
    const Location& location = error.location();
    Encoder encoder;
    for (const Value* field : {&reason, &message, &detail, &format, &parameters, &code}) {
        encoder.putValue(*field);
    }
    for (const QString* part : {&location.file, &location.query, &location.step}) {
        encoder.putText(*part);
    }
    encoder.put(location.line);
    encoder.put(location.column);
    encoder.putText(error.hint());
    return QByteArrayView(encoder.view()).toByteArray() + fileEnding(error.file());
}

QByteArray fileEnding(const QString& file) {
    Encoder encoder;
    if (!file.isEmpty()) {
        encoder.putText(file);
    }
    return QByteArrayView(encoder.view()).toByteArray();
}

m::Error decodeError(std::string_view bytes) {
    Decoder from(bytes);
    m::Error::Fields fields{from.takeValue(), from.takeValue(), from.takeValue(),
                            from.takeValue(), from.takeValue(), from.takeValue()};
    const Location location{from.takeText(), from.takeText(), from.takeText(), from.take<int>(), from.take<int>()};
    const m::Error error(std::move(fields), location, from.isAtEnd() ? QString() : from.takeText());
    return from.isAtEnd() ? error : error.inFile(from.takeText());
}

Value decodeScalar(std::string_view bytes) {
    return Decoder(bytes).takeScalar();
}

bool isNested(std::string_view encoded) {
    return Kind(encoded[0]) > Kind::Text;
}

Value readValue(const engine::Vector& vector, size_t row, Proven type, StatementContext& context) {
    if (vector.isNull(row)) {
        return {};
    }
    switch (type.physical) {
    case PhysicalType::Logical:
        return vector.get<bool>(row);
    case PhysicalType::Integer:
        return vector.get<std::int64_t>(row);
    case PhysicalType::Double:
        return vector.get<double>(row);
    case PhysicalType::Decimal:
        return m::Number::decimal(vector.get<m::Int128>(row), type.scale);
    case PhysicalType::Text:
        return text::fromUtf8(vector.bytes(row));
    case PhysicalType::Date:
        return m::Date{vector.get<int>(row) + m::unixEpochDay};
    case PhysicalType::DateTime:
        return vector.get<m::DateTime>(row);
    case PhysicalType::Time:
        return vector.get<m::Time>(row);
    case PhysicalType::Duration:
        return vector.get<m::Duration>(row);
    case PhysicalType::Binary:
        return m::makeBinary(QByteArrayView(vector.bytes(row)).toByteArray());
    default:
        const std::string_view bytes = vector.bytes(row);
        return isNested(bytes) ? context.kept(Decoder(bytes.substr(1)).take<qint64>()) : Decoder(bytes).takeScalar();
    }
}

void checkStorable(const Value& value, Proven type) {
    if (!value.conformsTo({type.kind(), true})) {
        throw m::cannotConvert(value, type.kind());
    }
    if (!value.isNull() && type.isNumber() && type != PhysicalType::Double) {
        digitsOrError(value, type);
    }
    m::checkWholeText(value);
}

void writeValue(engine::Vector& vector, size_t row, Proven type, const Value& value, StatementContext& context) {
    if (value.isNull()) {
        return vector.setNull(row);
    }
    if (type != PhysicalType::Opaque && value.kind() != type.kind()) {
        throw m::cannotConvert(value, type.kind());
    }
    switch (type.physical) {
    case PhysicalType::Logical:
        return vector.set(row, value.logical());
    case PhysicalType::Integer:
        return vector.set(row, std::int64_t(digitsOrError(value, type)));
    case PhysicalType::Double:
        return vector.set(row, value.real());
    case PhysicalType::Decimal:
        return vector.set(row, digitsOrError(value, type));
    case PhysicalType::Text:
        if (!value.text().isValidUtf16()) {
            throw m::HalfSurrogatePair();
        }
        return copyText(vector, row, value.text());
    case PhysicalType::Date:
        return vector.set(row, value.date().days - m::unixEpochDay);
    case PhysicalType::Binary:
        return copyBytes(vector, row, value.binary().bytes());
    case PhysicalType::Opaque: {
        Encoder encoder;
        if (value.isScalar()) {
            encoder.putScalar(value);
        } else {
            encoder.put(value.kind());
            encoder.put(context.keep(value));
        }
        return vector.copyBytes(row, encoder.view());
    }
    default:
        return vector.set(row, value.ticks());
    }
}

void writeError(engine::Vector& vector, size_t row, const m::Error& error) {
    copyBytes(vector, row, encode(error));
}

m::Lazy CellPlace::read(std::span<const engine::Vector> vectors, size_t row, StatementContext& context) const {
    if (isList) {
        const auto [first, count] = vectors[value].get<engine::Vector::Range>(row);
        const engine::Vector cells = vectors[value].items();
        const std::array parts = {cells.child(0), cells.child(1)};
        std::vector<m::Lazy> items;
        items.reserve(count);
        for (size_t item = first; item < first + count; ++item) {
            items.push_back(CellPlace{type, 0, 1}.read(parts, item, context));
        }
        return m::makeList(std::move(items));
    }
    if (error >= 0 && !vectors[error].isNull(row)) {
        return m::Lazy::failed(decodeError(vectors[error].bytes(row)));
    }
    return readValue(vectors[value], row, type, context);
}

} // namespace millrace::plan
