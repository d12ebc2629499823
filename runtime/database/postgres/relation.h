#pragma once

#include "runtime/database/postgres/connection.h"

namespace millrace::database::postgres {

/// SQL for a value on the server, with what is known of it.
struct Term {
    static constexpr int unbounded = 1000;

    QString sql;
    Type type;
    bool nullable = true;
    bool comparable = true; ///< The server takes two of them as equal exactly where M does.

    /// A number lies between the powers of ten with this exponent and its negative, or is zero. If it is bounded, it is
    /// no NaN, and arithmetic on it cannot overflow, which the server would refuse.
    int magnitude = unbounded;

    bool mayBeError = false; ///< It may be a value that is an error in M, such as the date `infinity`.
};

/// A table, a view or a native query.
struct Relation {
    Login login;
    QString from;              ///< Empty for a native query that nothing may be written around.
    QString aliases;           ///< Its columns' new names in parentheses, if they get any.
    std::vector<Term> columns; ///< Each has `{t}` for the alias of `from`.
    NativeQuery native;

    bool storesUtf8 = true;
    qint64 pages = -1; ///< Only for a plain table, whose rows have addresses that give their order and ranges.
    qint64 rows = 0;   ///< By the server's estimate.

    bool hasAddresses() const { return pages >= 0; }
};

} // namespace millrace::database::postgres
