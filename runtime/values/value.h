#pragma once

#include "model/m/syntax.h"
#include "runtime/values/number.h"
#include "runtime/values/ref.h"
#include "runtime/values/temporal.h"

#include <concepts>

namespace millrace::m {

/// A value is never of kind Any, AnyNonNull or None; only types are.
using Kind = syntax::Primitive;

class Binary;
class List;
class Record;
class Table;
class Function;
class Type;

/// Any M value. Cheap to copy. Each accessor raises M's "cannot convert" error for a value of another kind.
class Value {
public:
    Value() = default;
    template <std::same_as<bool> Logical>
    Value(Logical logical) : Value(Kind::Logical, logical) {}
    Value(Number number) : data_(number), kind_(Kind::Number) {}
    Value(double number) : Value(Number(number)) {}
    template <std::integral Integer>
        requires(!std::same_as<Integer, bool>)
    Value(Integer number) : Value(Number::integer(std::int64_t(number))) {}
    Value(Time time) : Value(Kind::Time, time.ticks) {}
    Value(Date date) : Value(Kind::Date, date.ticks()) {}
    Value(DateTime moment) : Value(Kind::DateTime, moment.ticks) {}
    Value(DateTimeZone moment) : data_(moment), kind_(Kind::DateTimeZone) {}
    Value(Duration duration) : Value(Kind::Duration, duration.ticks) {}
    Value(QString text) : data_(std::move(text)), kind_(Kind::Text) {}
    Value(const char* text) : Value(QString::fromUtf8(text)) {}
    template <typename T>
    Value(const Ref<T>& object) : data_(Ref<const Object>(object)), kind_(T::valueKind) {}

    Kind kind() const { return kind_; }
    bool is(Kind kind) const { return kind_ == kind; }
    bool isNull() const { return kind_ == Kind::Null; }

    /// Null, a logical, a number, a date or time of any sort, or text.
    bool isScalar() const { return kind_ <= Kind::Text; }
    bool conformsTo(syntax::Assertion type) const;

    bool logical() const { return ticksOf(Kind::Logical) != 0; }
    const Number& number() const { return get<Number>(Kind::Number); }
    double real() const { return number().toDouble(); }
    std::int64_t integer() const; ///< Also raises for a number with a fraction.
    Time time() const { return {ticksOf(Kind::Time)}; }
    Date date() const { return {int(ticksOf(Kind::Date) / ticksPerDay)}; }
    DateTime dateTime() const { return {ticksOf(Kind::DateTime)}; }
    DateTimeZone dateTimeZone() const { return get<DateTimeZone>(Kind::DateTimeZone); }
    Duration duration() const { return {ticksOf(Kind::Duration)}; }
    const QString& text() const { return get<QString>(Kind::Text); }
    const Binary& binary() const;
    const List& list() const;
    const Record& record() const;
    const Table& table() const;
    const Function& function() const;
    const Type& type() const;

    /// The position of a logical, date, time or duration among its kind. A datetimezone counts in UTC.
    Ticks ticks() const { return std::get<DateTimeZone>(data_).utcTicks(); }

    /// A record, empty unless `meta` was used.
    Value metadata() const;
    Value withMetadata(Value record) const;

    /// The type given by Value.ReplaceType, or null. A table keeps its type in its columns instead.
    Value ascribedType() const;
    Value withAscribedType(Value type) const;
    bool isAnnotated() const { return bool(annotation_); }

    void trace(std::vector<const Object*>& owned) const;

private:
    Value(Kind kind, Ticks ticks) : data_(DateTimeZone{{ticks}, 0}), kind_(kind) {}

    [[noreturn]] void refuse(Kind wanted) const;

    template <typename T>
    const T& get(Kind kind) const {
        if (kind_ != kind) {
            refuse(kind);
        }
        return *std::get_if<T>(&data_);
    }
    Ticks ticksOf(Kind kind) const { return get<DateTimeZone>(kind).local.ticks; }

    std::variant<Number, DateTimeZone, QString, Ref<const Object>> data_;
    Ref<const Object> annotation_;
    Kind kind_ = Kind::Null;
};

/// As messages spell it: "Number", "DateTime".
QString kindName(Kind kind);

} // namespace millrace::m
