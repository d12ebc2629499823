#include "runtime/languages/kql/library/library.h"
#include "runtime/languages/kql/terms/infix.h"

namespace millrace::kql {
namespace {

using enum Type;

/// Each as the JSON of a part of an array or a bag.
Terms parts(Terms given) {
    for (Term& term : given) {
        term = sql(String, "coalesce({0}, 'null')", {boxed(term)});
    }
    return given;
}

Term packBag(const Terms& given) {
    QStringList members;
    for (size_t i = 0; i < given.size(); i += 2) {
        if (given[i].type != String || i + 1 == given.size()) {
            throw Failure("bag_pack takes pairs of a string and a value.");
        }
        members << QString("{%1} || ':' || {%2}").arg(i).arg(i + 1);
    }
    return sql(Dynamic, "'{' || " + members.join(" || ',' || ") + " || '}'", parts(given));
}

Term positionIn(const Terms& given) {
    return sql(Long, "coalesce(list_position((" + itemsSql + ")::VARCHAR[], {1}), 0) - 1",
               {cast(given[0], Dynamic), boxed(given[1])});
}

} // namespace

void addDynamicFunctions(Library& library) {
    library.begin("Arrays and bags");
    library.addUntyped("parse_json(text)", 1, 1, "The dynamic value that JSON stands for.",
                       [](const Terms& given) { return cast(given[0], Dynamic); });
    library.addUntyped("pack_array(value, ...)", 1, Library::many, "An array of the values.", [](const Terms& given) {
        return sql(Dynamic, "'[' || " + places(given.size(), " || ',' || ") + " || ']'", parts(given));
    });
    library.addUntyped("bag_pack(key, value, ...)", 2, Library::many, "A bag of the values under their keys.", packBag);
    library.addUntyped("pack(key, value, ...)", 2, Library::many, {}, packBag);
    library.add("array_length(array: dynamic): long", "The number of items, or null if it is no array.",
                "len(" + itemsSql + ")");
    library.addUntyped("array_index_of(array, value)", 2, 2, "The position of the value, or -1.", positionIn);
    library.addUntyped("set_has_element(array, value)", 2, 2, "Whether the array has the value.",
                       [](const Terms& given) { return sql(Bool, "{0} >= 0", {positionIn(given)}); });
    library.add(
        "strcat_array(array: dynamic, delimiter: string): string", "The items as one string.",
        "list_reduce(list_transform(json_extract_string({0}, '$[*]'), lambda item: coalesce(item, '')) || [NULL], "
        "lambda a, b: a || coalesce({1} || b, ''))");
    library.add("bag_keys(bag: dynamic): dynamic", "The keys, as an array.",
                "CASE WHEN starts_with({0}, '{') THEN to_json(json_keys({0})) END");
}

} // namespace millrace::kql
