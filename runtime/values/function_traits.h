#pragma once

#include <cstdint>

/// What a function declares of itself, so that plans can fold it.
namespace millrace::m {

/// What is certain of a result that M declares only as `number` or `any`.
enum class ResultType : std::uint8_t {
    AsDeclared,
    Integer,
    Double,
    Currency,
    SameIfDouble,   ///< That of the first argument, if that is a double.
    IntegerIfExact, ///< An integer if the first argument is an integer or a decimal. Else a double, which may be NaN.
    SameIfDoublePrecision, ///< As SameIfDouble, unless the third argument may be Precision.Decimal.
    SameIfMoment,          ///< That of the first argument, if that is a date or a datetime.
};

/// What a function does, in terms that each dialect of SQL may have a spelling for.
enum class SqlForm : std::uint8_t {
    None,

    // Of a date or a datetime.
    DateOf,
    Year,
    Quarter,
    Month,
    Day,
    DayOfYear,

    // Of a text and a constant one.
    Contains,
    StartsWith,
    EndsWith,

    Abs,
    Floor,
    WholeDays, ///< Of a duration.
    IsIn,      ///< Of a constant list and a value.
    /// `(value, low, extent, count, other)`: which of `count` equal ranges holds a number, from 0. The first and the
    /// last are open. Any other value gives `other`.
    Bucket,

    // Of a group's rows, or of the list of its cells in one column.
    RowCount,
    DistinctRows,
    Count,
    CountValues,
    Distinct,
    Sum,
    Average,
    Median,
    Min,
    Max,

    // These are rewritten before any dialect sees them.
    Field,
    Column,
    ReplaceValue,
    Clock, ///< M leaves open when the clock is read, so one reading may serve every row.
};

struct FunctionTraits {
    ResultType result = ResultType::AsDeclared;
    SqlForm sql = SqlForm::None;
};

} // namespace millrace::m
