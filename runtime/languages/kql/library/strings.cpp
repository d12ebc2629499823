#include "runtime/languages/kql/library/library.h"

namespace millrace::kql {
namespace {

using enum Type;

Terms strings(Terms given) {
    for (Term& term : given) {
        term = cast(term, String);
    }
    return given;
}

Term extract(const Terms& given) {
    const QString group = QString::number(countOf(given[1], "The capture group"));
    return sql(String, "regexp_extract({2}, {0}, " + group + ")", given);
}

Term countMatches(const Terms& given) {
    const QString kind = constantOf(given[2], String, "The kind").text();
    const bool plain = kind == "normal";
    if (!plain && kind != "regex") {
        throw Failure(R"(The kind of countof is "normal" or "regex".)");
    }
    // Plain matches may overlap.
    return sql(Long,
               plain ? "len(list_filter(range(1, length({0}) + 1), lambda i: substr({0}, i, length({1})) = {1}))"
                     : "len(regexp_extract_all({0}, {1}))",
               given);
}

Term indexOf(const Terms& given) {
    const Term start =
        sql(Long, "CASE WHEN {1} < 0 THEN greatest(length({0}) + {1}, 0) ELSE {1} END", {given[0], given[2]});
    return sql(Long,
               "CASE WHEN {2} > length({0}) THEN -1 WHEN {2} >= 0 THEN coalesce(nullif(strpos(substr({0}, {2} + 1), "
               "{1}), 0) + {2}, 0) - 1 END",
               {given[0], given[1], start});
}

/// Kusto writes the digits in lower case.
Term urlEncoded(const Terms& given) {
    return native(String, given, [](std::span<const m::Value> text) {
        QByteArray encoded = text[0].text().toUtf8().toPercentEncoding();
        for (qsizetype at = encoded.indexOf('%'); at >= 0; at = encoded.indexOf('%', at + 1)) {
            encoded.replace(at, 3, encoded.sliced(at, 3).toLower());
        }
        return m::Value(QString::fromLatin1(encoded));
    });
}

} // namespace

void addStringFunctions(Library& library) {
    library.begin("Strings");
    library.addUntyped("strcat(value, ...)", 1, Library::many, "The values as one string.",
                       [](const Terms& given) { return sql(String, places(given.size(), " || "), strings(given)); });
    library.addUntyped(
        "strcat_delim(delimiter, value, ...)", 2, Library::many, "The same, with a delimiter between them.",
        [](const Terms& given) { return sql(String, "concat_ws(" + places(given.size()) + ")", strings(given)); });
    library.add("strlen(text: string): long", "The number of characters.", "length({0})");
    library.add("string_size(text: string): long", "The number of bytes in UTF-8.", "strlen({0})");
    library.add("tolower(text: string): string", "The text in lower case.", "lower({0})");
    library.add("toupper(text: string): string", "The text in upper case.", "upper({0})");
    library.add(
        "substring(text: string, start: long, length: long = 2147483647): string",
        "The characters from a position, which counts from 0, or from the end if it is negative.",
        "substr({0}, CASE WHEN {1} < 0 THEN greatest(length({0}) + {1}, 0) ELSE least({1}, 2147483647) END + 1, "
        "least(greatest({2}, 0), 2147483647))");
    library.add("indexof(text: string, wanted: string, start: long = 0): long",
                "The position of the first match, or -1. A negative start counts from the end.", indexOf);
    library.add(R"(countof(text: string, wanted: string, kind: string = "normal"): long)",
                R"(The number of matches. The kind may be "regex".)", countMatches);
    library.add("replace_string(text: string, old: string, new: string): string", "The text with each match replaced.",
                "replace({0}, {1}, {2})");
    library.add("replace_regex(text: string, regex: string, new: string): string",
                R"(The same by a regular expression. `\1` stands for its first group.)",
                "regexp_replace({0}, {1}, {2}, 'g')");
    library.add("extract(regex: string, group: long, text: string): string", "A capture group of the first match.",
                extract);
    library.add("trim(regex: string, text: string): string", "The text without the matches at its two ends.",
                "regexp_replace(regexp_replace({1}, '^(?:' || {0} || ')+', ''), '(?:' || {0} || ')+$', '')");
    library.add("trim_start(regex: string, text: string): string", "The text without one match at its start.",
                "regexp_replace({1}, '^(?:' || {0} || ')', '')");
    library.add("trim_end(regex: string, text: string): string", "The text without one match at its end.",
                "regexp_replace({1}, '(?:' || {0} || ')$', '')");
    library.add("split(text: string, delimiter: string): dynamic", "The parts between delimiters, as an array.",
                "to_json(string_split({0}, {1}))");
    library.add("split(text: string, delimiter: string, position: long): dynamic", "An array of just one of them.",
                "to_json(string_split({0}, {1})[greatest({2} + 1, 0):greatest({2} + 1, 0)])");
    library.addUntyped("reverse(value)", 1, 1, "Its text, backwards.",
                       [](const Terms& given) { return sql(String, "reverse({0})", strings(given)); });
    library.add(R"(strrep(text: string, times: long, delimiter: string = ""): string)",
                "The text repeated, up to 1,024 times.",
                "CASE WHEN {1} > 0 THEN repeat({0} || {2}, least({1}, 1024) - 1) || {0} END");
    library.add("strcmp(a: string, b: string): long", "-1, 0 or 1, as the first is less, equal or greater.",
                "({0} > {1})::INTEGER - ({0} < {1})::INTEGER");
    library.add("base64_encode_tostring(text: string): string", "The text in Base64.", "to_base64(encode({0}))");
    library.add("base64_decode_tostring(text: string): string", "The text that Base64 stands for.",
                "TRY(decode(from_base64({0})))");
    library.add("url_decode(text: string): string", "The text that a part of a URL stands for.",
                "TRY(url_decode(replace({0}, '+', ' ')))");
    library.add("url_encode_component(text: string): string", "The text as a part of a URL.", urlEncoded);
    for (const QString name : {"md5", "sha1", "sha256"}) {
        library.addUntyped("hash_" + name + "(value)", 1, 1, "The hash of its text, in hexadecimal.",
                           [name](const Terms& given) { return sql(String, name + "({0})", strings(given)); });
    }
}

} // namespace millrace::kql
