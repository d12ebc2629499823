#include "runtime/languages/kql/library/library.h"
#include "runtime/languages/kql/terms/infix.h"

namespace millrace::kql {
namespace {

using enum Type;

Library::Build extreme(const QString& form) {
    return [form](const Terms& given) { return sql(ordered(given[0]).type, form, given, Reads::Group); };
}

/// `list` is SQL for a list of the JSON of values.
Term arrayOf(const QString& list, const Terms& given) {
    const QString most = given.size() > 1 ? QString::number(countOf(given[1], "The most items")) : "1048576";
    return sql(Dynamic, "'[' || coalesce(array_to_string((" + list + ")[:" + most + "], ','), '') || ']'",
               {boxed(given[0])}, Reads::Group);
}

Term makeList(const Terms& given) {
    return arrayOf("list({0} ORDER BY {ordinal}) FILTER ({0} IS NOT NULL)", given);
}

/// An array gives its items.
Term makeSet(const Terms& given) {
    const QString items = "coalesce((" + itemsSql + ")::VARCHAR[], [{0}])";
    return arrayOf(given[0].type == Dynamic ? "list_sort(list_distinct(flatten(list(DISTINCT " + items + "))))"
                                            : "list(DISTINCT {0} ORDER BY {0}) FILTER ({0} IS NOT NULL)",
                   given);
}

Term takeAny(const Terms& given) {
    const QString present = given[0].type == String ? "{0} <> ''" : "{0} IS NOT NULL";
    return sql(given[0].type, "first({0} ORDER BY {ordinal}) FILTER (" + present + ")", given, Reads::Group);
}

Term countRows(const Terms& given) {
    if (given[0].type == Bool) {
        throw Failure("count counts every row. To count those that pass a test, use countif.");
    }
    return sql(Long, "count(*)", {}, Reads::Group);
}

Term percentile(const Terms& given) {
    const m::Value rank = constantOf(given[1], Real, "The percentile");
    if (rank.isNull() || !(rank.real() >= 0 && rank.real() <= 100)) {
        throw Failure("A percentile lies between 0 and 100.");
    }
    const Term value = given[0].type == Dynamic ? cast(given[0], Real) : given[0];
    if (value.type == String || value.type == Bool) {
        throw Failure("percentile takes numbers, datetimes or timespans, but was given a " + nameOf(value.type) + ".");
    }
    // As a decimal, which the engine turns into a rank without rounding.
    return sql(value.type, "quantile_disc({0}, " + QString::number(rank.real() / 100, 'f', 12) + ")", {value},
               Reads::Group);
}

void addConditional(Library& library, const QString& name, const QString& plain) {
    library.addUntyped(
        name + "(value, test)", 2, 2, plain + " of the rows that pass the test.", [=](const Terms& given) {
            if (given[1].type != Bool) {
                throw Failure("The test of " + name + " must be a bool, but is a " + nameOf(given[1].type) + ".");
            }
            return Library::standard().call(plain, {onlyWhere(given[0], given[1])});
        });
}

/// Counts the rows so far that pass a test, which parts them into runs.
Term runOf(const Term& restart) {
    return sql(Long, "count(CASE WHEN {0} THEN 1 END) OVER ({order} ROWS UNBOUNDED PRECEDING)", {restart},
               Reads::Window);
}

Library::Build neighbour(const QString& function) {
    return [function](const Terms& given) {
        const QString offset = given.size() > 1 ? QString::number(countOf(given[1], "The offset")) : "1";
        const Terms values = given.size() > 2 ? unified({given[0], given[2]}, "The default") : Terms{given[0]};
        const QString fallback = given.size() > 2 ? ", {1}" : "";
        return sql(values[0].type, function + "({0}, " + offset + fallback + ") OVER ({order})", values, Reads::Window);
    };
}

} // namespace

void addAggregates(Library& library) {
    library.begin(Library::aggregates);
    library.add("count(): long", "The number of rows.", "count(*)");
    library.addUntyped("count(value)", 1, 1, "The number of rows, also those where the value is null.", countRows);
    library.add("countif(test: bool): long", "The number of rows that pass the test.",
                "count(CASE WHEN {0} THEN 1 END)");
    const auto distinct = [](const Terms& given) { return sql(Long, "count(DISTINCT {0})", given, Reads::Group); };
    library.addUntyped("dcount(value)", 1, 2, "The exact number of different values.", distinct);
    library.addUntyped("count_distinct(value)", 1, 1, {}, distinct);
    library.addUntyped("sum(value)", 1, 1, "The total of numbers or timespans.", [](const Terms& given) {
        const Term value = given[0].type == Dynamic ? cast(given[0], Real) : given[0];
        if (!value.isNumber() && value.type != Timespan && value.type != Bool) {
            throw Failure("sum takes numbers or timespans, but was given a " + nameOf(value.type) + ".");
        }
        return sql(value.type <= Long ? Long : value.type, "coalesce(sum({0}), 0)", {value}, Reads::Group);
    });
    library.add("avg(value: real): real", "The mean.", "coalesce(avg({0}), 'nan'::DOUBLE)");
    library.add("avg(value: timespan): timespan", {}, "sum({0}) // count({0})");
    library.add("avg(value: datetime): datetime", {}, "sum({0}) // count({0})");
    library.addUntyped("min(value)", 1, 1, "The least value.", extreme("min({0})"));
    library.addUntyped("max(value)", 1, 1, "The greatest value.", extreme("max({0})"));
    library.add("stdev(value: real): real", "The standard deviation of a sample.", "coalesce(stddev_samp({0}), 0)");
    library.add("stdev(value: timespan): timespan", {}, "coalesce(stddev_samp({0}), 0)");
    library.add("stdevp(value: real): real", "The standard deviation of a population.", "coalesce(stddev_pop({0}), 0)");
    library.add("variance(value: real): real", "The variance of a sample.", "coalesce(var_samp({0}), 0)");
    library.add("variancep(value: real): real", "The variance of a population.", "coalesce(var_pop({0}), 0)");
    library.addUntyped("percentile(value, percent)", 2, 2, "The exact value of the nearest rank.", percentile);
    library.addUntyped("percentiles(value, percent, ...)", 2, Library::many, "A column for each percentile.");
    library.addUntyped("arg_max(value, column, ...)", 1, Library::many,
                       "The greatest value, and columns of its row. `*` is all of them.");
    library.addUntyped("arg_min(value, column, ...)", 1, Library::many, "The least value, and columns of its row.");
    library.addUntyped("take_any(column, ...)", 1, 1, "The columns of one row.", takeAny);
    library.addUntyped("any(column, ...)", 1, 1, {}, takeAny);
    library.addUntyped("make_list(value, most)", 1, 2, "An array of the values, in order.", makeList);
    library.addUntyped("make_set(value, most)", 1, 2,
                       "An array of the different values, or of the different items of arrays.", makeSet);
    for (const QString name :
         {"sum", "avg", "min", "max", "dcount", "count_distinct", "stdev", "variance", "take_any"}) {
        addConditional(library, name + "if", name);
    }
    addConditional(library, "make_list_if", "make_list");
    addConditional(library, "make_set_if", "make_set");
}

void addWindowFunctions(Library& library) {
    library.begin(Library::windows);
    library.addUntyped("prev(value, offset, default)", 1, 3, "The value in an earlier row.", neighbour("lag"));
    library.addUntyped("next(value, offset, default)", 1, 3, "The value in a later row.", neighbour("lead"));
    library.add("row_number(start: long = 1, restart: bool = false): long",
                "The row's number, which starts again where the test holds.", [](const Terms& given) {
                    return given[1].known && !given[1].known->isNull() && !given[1].known->logical()
                               ? sql(Long, "row_number() OVER ({order}) - 1 + {0}", given, Reads::Window)
                               : sql(Long, "row_number() OVER (PARTITION BY {1} {order}) - 1 + {0}",
                                     {given[0], runOf(given[1])}, Reads::Window);
                });
    const auto runningTotal = [](const Terms& given) {
        return sql(given[0].type, "sum({0}) OVER (PARTITION BY {1} {order} ROWS UNBOUNDED PRECEDING)",
                   {given[0], runOf(given[1])}, Reads::Window);
    };
    library.add("row_cumsum(value: long, restart: bool = false): long", "The total so far.", runningTotal);
    library.add("row_cumsum(value: real, restart: bool = false): real", {}, runningTotal);
    library.add("row_cumsum(value: timespan, restart: bool = false): timespan", {}, runningTotal);
}

} // namespace millrace::kql
