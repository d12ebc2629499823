#pragma once

#include "runtime/query/plan/scalar.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/function_traits.h"

namespace millrace::plan {

struct OrderKey {
    QString column;
    bool descending = false; ///< Nulls come first ascending and last descending.
};

/// What M's values and operations are in the SQL of an engine that runs whole plans: ours, or a cluster's. Each form
/// means exactly what M does, for every value.
class SqlDialect {
public:
    using Pattern = std::optional<QString>;

    virtual ~SqlDialect() = default;

    /// Empty for a value that SQL cannot spell.
    Pattern literal(const m::Value& value, Proven type) const;
    QString nullOf(Proven type) const { return cast("NULL", type); }

    /// SQL for an operation that never fails and needs all its operands, which stand in it as `{0}`, `{1}` and so on.
    /// `{kernel}` stands for what the row-wise code gives, for the values that SQL would get wrong.
    /// Empty if the engine has none for operands of these types.
    Pattern pattern(const Scalar& scalar) const;

    /// SQL for an aggregate of the column `value`. A median is only of doubles.
    QString aggregate(Scalar::Aggregate aggregate, const QString& value, Proven type) const;

    virtual QString cast(const QString& value, Proven type) const = 0;
    virtual QString text(const QString& value) const = 0;
    virtual QString bytes(const QByteArray& value) const = 0;

    /// The number as the nearest double.
    virtual QString asDouble(const QString& value, Proven type) const = 0;

    /// A value that is in the order of the text's UTF-16 units.
    virtual QString textOrder(const QString& value) const = 0;

    /// These three are patterns. The first is of doubles, and the second gives a BIGINT.
    virtual QString quotient(const QString& dividend, const QString& divisor) const = 0;
    virtual QString daysBetween() const = 0;
    virtual Pattern function(m::SqlForm form, const std::vector<ScalarPtr>& operands) const = 0;

    /// What to sort by to get M's order.
    virtual std::vector<OrderKey> sortKeys(const QString& value, Proven type, bool descending) const = 0;

    /// One value that ascends as several keys do.
    virtual QString ordinal(const std::vector<OrderKey>& order) const = 0;

    /// The same value in a type that all ordinals can have. Empty if the engine has no such type.
    virtual QString uniformOrdinal(const QString& ordinal) const = 0;

    /// Aggregates. `pick` gives the value, even a null, of the row in which `by` is least or greatest.
    virtual QString pick(const QString& value, const QString& by, bool greatest) const = 0;
    virtual QString pickKnown(const QString& value, const QString& by,
                              bool greatest) const = 0; ///< Of a value that is null only where `by` is.
    virtual QString exactSum(const QString& value, Proven type) const = 0;
    virtual QString orderedList(const QString& value, const std::vector<OrderKey>& order) const = 0;

    /// Aggregates for the two values in the middle of the column `value`. Of an odd count, the second is null.
    virtual std::pair<QString, QString> middleValues(const QString& value) const = 0;

    /// A window function for the last value that is not null.
    virtual QString lastKnown(const QString& value) const = 0;

    /// A struct of a value `v` and an error `e`, and one of any values.
    virtual QString cell(const QString& value, const QString& error) const = 0;
    virtual QString row(const QStringList& values) const = 0;

    virtual QString list(const QStringList& items) const = 0;

    /// A list of the numbers from 0, as long as another.
    virtual QString positionsOf(const QString& list) const = 0;

    /// Items of a select list, which give a row for each position of lists that are equally long.
    virtual QString unnested(const QStringList& lists, const QStringList& names) const = 0;

    virtual QString limit(Demand take, std::int64_t offset) const = 0;

    /// What the engine can do besides.
    struct Abilities {
        bool keepsOrder = false;      ///< It gives the rows of a scan in their order, unasked.
        bool qualifies = false;       ///< It has QUALIFY.
        bool materializes = false;    ///< It has MATERIALIZED.
        bool groupsByNothing = false; ///< It has GROUP BY ().
    };
    virtual Abilities abilities() const = 0;

private:
    std::optional<std::pair<QString, QString>> comparable(Proven left, Proven right) const;
    Pattern equality(const Scalar& left, const Scalar& right) const;
    Pattern relation(syntax::BinaryOperator op, const Scalar& left, const Scalar& right) const;
    Pattern binary(syntax::BinaryOperator op, const Scalar& left, const Scalar& right) const;
    Pattern conversion(m::Target target, Proven from, Proven to) const;
    Pattern called(const Scalar& scalar, const m::Value& callee) const;
    Pattern membership(const std::vector<ScalarPtr>& operands) const;
};

/// The same value for comparing, in a column of its own where the engine would drop the sign of a zero from a key.
QString asKey(const QString& value, Proven type);

QString orderBy(const std::vector<OrderKey>& order);

/// Empty unless that operand is a constant whole number from 0 to `most`.
std::optional<std::int64_t> countAt(const std::vector<ScalarPtr>& operands, size_t position,
                                    std::int64_t most = 100'000);

/// Empty unless that operand is a constant text of whole characters.
std::optional<QString> textAt(const std::vector<ScalarPtr>& operands, size_t position);

} // namespace millrace::plan
