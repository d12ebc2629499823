#include "runtime/query/duckdb/untyped_keys.h"

#include "runtime/values/binary.h"
#include "runtime/values/function.h"
#include "runtime/values/operators/comparison.h"

#include <QtEndian>

namespace millrace::plan {
namespace {

void append(QByteArray& bytes, std::int64_t number) {
    const auto ordered = qToBigEndian(quint64(number) ^ (quint64(1) << 63));
    bytes.append(reinterpret_cast<const char*>(&ordered), sizeof(ordered));
}

/// A double can equal several exact numbers of many digits. Whole ones, which ids are, keep those digits, and so large
/// doubles have no bytes.
void append(QByteArray& bytes, const m::Number& number) {
    constexpr double fifteenDigits = 1e15;
    const double real = number.toDouble() + 0.0;
    const bool isLong = std::isfinite(real) && std::abs(real) >= fifteenDigits;
    const std::optional<std::int64_t> whole = isLong && number.isExact() ? number.toInteger() : std::nullopt;
    if (isLong ? !whole : !number.fitsDouble()) {
        throw UnorderedKey();
    }
    if (!std::isnan(real)) {
        const auto bits = std::bit_cast<std::int64_t>(real);
        append(bytes, bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits);
    }
    if (whole) {
        append(bytes, *whole);
    }
}

m::Value keyBytes(m::Arguments given) {
    const m::Value& value = given[0];
    if (value.isNull()) {
        return {};
    }
    if (!value.isScalar()) {
        throw UnorderedKey();
    }
    QByteArray bytes(1, char(m::rankOfKind(value)));
    if (value.is(m::Kind::Text)) {
        bytes.resize(1 + (2 * value.text().size()));
        qToBigEndian<char16_t>(value.text().constData(), value.text().size(), bytes.data() + 1);
    } else if (value.is(m::Kind::Number)) {
        append(bytes, value.number());
    } else {
        append(bytes, value.ticks());
    }
    return m::makeBinary(bytes);
}

const m::FunctionMaker keyBytesMaker("key bytes", [](m::Arguments /*with*/) {
    return m::makePureFunction({{{"key"}}, {m::Kind::Binary, true}}, keyBytes);
});

} // namespace

const m::Value& keyBytesFunction() {
    static const m::Value function = keyBytesMaker({});
    return function;
}

} // namespace millrace::plan
