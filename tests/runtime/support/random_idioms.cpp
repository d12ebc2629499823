#include "tests/runtime/support/random_idioms.h"

#include "tests/runtime/support/random_chain.h"

#include <QHash>
#include <QRegularExpression>

namespace millrace::test {
namespace {

/// Both tables get a row number `i`, a key `g` of large groups, a number `s` in no order, and `q`, whose sums are
/// exact. In a formula, `r` is the row.
const QString prepared =
    R"(let More = (t) => Table.AddColumn(Table.AddColumn(Table.AddColumn(Table.AddIndexColumn(t, "i"),
    "g", each Number.Mod([i], 2)), "s", each Number.Mod([i] * 37, 53)), "q", each if [b] = null then null else [s] / 4),
    T = #W(More($T)), U = #W(More($U)), L = #B(U[#C]), Q = #B(U[#N]),
    Find = (key) => Table.SelectRows(U, each [#1] = key), Fact = (k) => if k < 2 then 1 else k * @Fact(k - 1) in )";

/// `#X` is one of the forms for X. `#1` and `#2` are the same column throughout.
const QHash<QChar, QStringList> forms = {
    {'W', {"", "", "", "Table.Buffer", "Table.StopFolding"}},
    {'B', {"", "List.Buffer", "List.RemoveNulls", "List.Distinct"}},
    {'C', {"#1", "#1", "i", "s"}},
    {'N', {"q", "q", "s"}},
    {'V', {"N", "n", "q", "q", "any", "c", "#1", R"(#"t'""x")", "z"}},
    {'K', {"#1", "#1", "g", "i", "s"}},
    {'O', {"<", "<=", ">", ">="}},
    {'D', {"Order.Ascending", "Order.Descending"}},
    {'P', {"r[i]", "r[i] - 1", "r[i] + 1", "r[s]", "r[n]", "r[i] * 2"}},
    // A condition on a row of U.
    {'E', {"[#1] = r[#1]", "r[#1] = [#1]", "[g] = r[g]", "[i] = r[s]", "[n] = r[N]", "[i] + 1 = r[i]", "[#2] = r[#2]"}},
    {'R',
     {"[#2] #O r[#2]", "r[s] #O [s]", "[i] #O r[i]", "[s] #O r[i]", "[q] #O r[q]", "[N] #O r[n]",
      "[i] <= r[i] and [i] > r[i] - 40", "[s] <= r[s] and [i] >= r[s]", "[s] <= r[s] and ([q] = null or [q] >= r[q])"}},
    {'F',
     {"#E",
      "#E",
      "#R",
      "#R",
      "#E and #R",
      "#R and #E",
      "#E and #E",
      "#E or #E",
      "#E and $b",
      "$b and #E",
      "#R and $b",
      "r[b] and #E",
      "#E and [i] <> r[i]",
      "try #E otherwise false",
      "(try #R otherwise false) and $b",
      "(try #R otherwise true) and #E",
      "if #E then true else false",
      "#E and [s] - r[s] > 3",
      "[s] + r[i] = 40",
      "#E and List.AnyTrue(List.Transform({[s], r[s]}, each _ > 20))",
      "List.Contains({r[s], r[i]}, [i])"}},
    // Rows of U.
    {'S',
     {"Table.SelectRows(U, each #F)", "Table.SelectRows(U, each #F)", "Table.SelectRows(U, each #F)", "Find(r[#1])",
      "Table.SelectRows(U, (_ as record) as nullable logical => #F)",
      "Table.SelectRows(Table.SelectRows(U, each #E), each #R)",
      "Table.SelectRows(Table.SelectRows(U, each [s] > 5), each #F)",
      "(let key = r[#1] in Table.SelectRows(U, each [#1] = key))",
      R"(Table.Sort(Table.SelectRows(U, each #F), {{"#K", #D}}))",
      R"(Table.Sort(Table.SelectRows(U, each #R), {"g", {"#2", #D}}))", "Table.FirstN(U, #P)", "Table.Range(U, #P, 40)",
      "Table.Skip(U, #P)", "Table.FirstN(Table.SelectRows(U, each #F), r[g] + 1)"}},
    {'A', {"List.Sum(%)", "List.Sum(%)", "List.Average(%)", "List.Sum(%, Precision.Decimal)"}},
    {'G',
     {"List.Max(%)", "List.Min(%, 0)", "List.Count(%)", "List.NonNullCount(%)", "List.First(%)", "List.Last(%, -1)",
      "%{0}", "%{1}?", "List.Median(%)", "List.Count(List.Distinct(%))", "List.Contains(%, r[#1])",
      "List.PositionOf(%, r[s])", R"(Text.Combine(List.Transform(%, Text.From), ","))",
      "List.Count(List.Select(%, each _ = r[q]))", "List.Mode(%)"}},
    {'Y',
     {"List.FirstN(Q, #P)", "List.Range(Q, 0, #P)", "List.Range(Q, #P, 35)", "List.Skip(Q, #P)", "List.LastN(Q, #P)",
      "List.FirstN(T[q], r[i] + 1)", "#S[q]", "#S[q]", "#S[s]"}},
    // A cell, of the row r.
    {'X',
     {"#S{0}[#V]",
      "#S{0}?[#V]?",
      "#S{1}?[#V]",
      "Table.First(#S)[#V]",
      "Table.Last(#S, [#1 = 5])[#1]",
      R"(Table.Max(#S, "#K")[#V]?)",
      R"(Table.Min(#S, {"g", "#2"})[i])",
      "Table.RowCount(#S)",
      "Table.IsEmpty(#S)",
      "Table.MatchesAnyRows(U, each #F)",
      "let m = #S in if Table.IsEmpty(m) then null else m{0}[#V]",
      "let row = #S{0}? in if row = null then 0 else row[#V]",
      "try U{[#K = r[#K]]}[#V] otherwise -1",
      "U{[i = r[s], g = r[g]]}?[#V]?",
      "(try U{[#K = r[#K]]}[#V])[HasError]",
      "Table.Contains(U, [#1 = r[#1], g = 1])",
      "T{#P}[#V]",
      "try T{#P}[#V] otherwise null",
      "T[#V]{#P}",
      "L{#P}?",
      "#A#Y",
      "#A#Y",
      "#A#Y",
      "#A#Y",
      "#G#Y",
      "#G#S[#V]",
      "#G#S[#V]",
      "#GList.FirstN(U[#V], #P)",
      "List.Sum(List.FirstN(U[#V], r[i]))",
      "List.Contains(L, r[#C])",
      "List.PositionOf(U[#1], r[#1], null, Comparer.OrdinalIgnoreCase)",
      "List.Contains(U[#2], r[#1], Comparer.FromCulture(\"en-US\", true))",
      "#GList.Select(List.Repeat(U[#1], 3), each _ = r[#1])",
      "#AList.Select(List.Repeat(Q, 3), (x) => x #O r[q])",
      "List.PositionOf(U[#1], r[#1])",
      "r[q] / List.Sum(Table.SelectRows(U, each [s] > 9)[q])",
      "Table.RowCount(Table.Distinct(#S[[g], [#1]]))",
      "Fact(Number.Mod(r[i], 7)) + r[N]",
      "Record.FieldCount(r) + List.Count(List.Select({r[n], r[N]}, each _ <> null))",
      "List.Accumulate({1..r[g] + 1}, r[N], (sum, k) => sum + k)",
      "List.MatchesAny(Record.FieldValues(r), each _ = r[s])",
      "[a = r[N], b = a + 1][b]",
      "try r[N] + r[any] catch (e) => e[Reason]"}},
    // A table, of the table t of a group.
    {'H',
     {"t", "t", R"(Table.Sort(#H, {{"#K", #D}}))", "Table.FirstN(#H, 2)", "Table.Skip(#H, 1)",
      "Table.SelectRows(#H, each $b)", R"(Table.AddIndexColumn(Table.RemoveColumns(#H, "i"), "i", 1))",
      R"(Table.FillDown(#H, {"N"}))", R"(Table.Distinct(#H, {"#2"}))",
      R"(Table.AddRankColumn(Table.RemoveColumns(#H, "i"), "i", "#2"))", "Table.LastN(#H, 1)",
      R"(Table.MaxN(#H, "s", 3))", R"(Table.MinN(t, "#2", 2))"}},
    {'I',
     {R"(Table.Max(#H, "#K"))", R"(Table.Min(#H, "#2"))", R"(Table.First(Table.Sort(#H, "#2")))", "Table.First(#H)",
      "#H{0}", "#H{1}"}},
    {'J',
     {"List.First([#V])", "List.Last([#V])", "[#V]{0}", "_{0}[#V]", R"(Table.Max(_, "#K")[#V])",
      R"(Table.Sort(_, {"#2", #D}){0}[#V])", R"(Text.Combine([#"t'""x"], "|"))",
      R"(Text.Combine(List.Transform(List.Distinct([#V]), Text.From), "|"))", "List.Sum([#V], Precision.Decimal)",
      "List.Count(List.Select([#V], each _ <> null))", "List.Max([any])", "List.Mode([#1])", "Table.Last(_)[#V]"}},
    {'M',
     {"%", "Table.SelectRows(%, each $b)", R"(Table.Sort(%, {"s", #D}))", R"(Table.AddColumn(%, "more", each $n))",
      "Table.FirstN(%, 9)", R"(Table.AddIndexColumn(%, "more"))"}},
    {'Z', {"Inner", "LeftOuter", "LeftOuter", "LeftAnti", "LeftSemi", "FullOuter"}},
    // A step, which gives the column "new".
    {'T',
     {R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(T, "new", (r) => #X))",
      R"(Table.AddColumn(Table.SelectRows(T, (r) => (#X) <> r[q]), "new", each 1))",
      R"(Table.FromRecords(List.Transform(Table.ToRecords(T), (r) => r & [new = #X])))",
      R"(Table.ExpandTableColumn(Table.AddColumn(Table.FirstN(T, 9), "j", (r) => #S), "j", {"i"}, {"new"}))",
      R"(Table.ExpandTableColumn(Table.Group(T, {"#1"}, {"j", (t) => #H}), "j", {"i", "s"}, {"new", "more"}))",
      R"(Table.ExpandTableColumn(Table.TransformColumns(Table.Group(T, {"#1", "g"}, {{"j", each _}, {"count",
         Table.RowCount}}), {"j", (t) => #H}), "j", {"i"}, {"new"}))",
      R"(Table.ExpandTableColumn(Table.AddColumn(Table.Sort(Table.Group(T, "#1", {"all", each _}), {"#1", #D}),
         "j", each ((t) => #H)([all])), "j", {"s"}, {"new"}))",
      R"(Table.ExpandRecordColumn(Table.Group(T, "#1", {"j", (t) => #I}), "j", {"i"}, {"new"}))",
      R"(Table.ExpandRecordColumn(Table.Group(T, "g", {"j", (t) => #I}), "j", {"i"}, {"new"}))",
      R"(Table.ExpandTableColumn(Table.Group(T, "g", {"j", (t) => #H}), "j", {"i"}, {"new"}))",
      R"(Table.Group(T, "#1", {"new", each #J}))",
      R"(Table.Group(T, {"g", "#1"}, {"new", each #J}))",
      R"(Table.ExpandTableColumn(#MTable.NestedJoin(T, "#1", Table.FirstN(U, 12), "#1", "j", JoinKind.#Z), "j", {"i"}, {"new"}))",
      R"(Table.AddColumn(#MTable.NestedJoin(T, "#1", U, "#1", "j", JoinKind.#Z), "new", each [i]))",
      R"(Table.ExpandTableColumn(Table.ExpandTableColumn(Table.NestedJoin(Table.NestedJoin(T, "s", U, "s",
         "j"), "i", U, "s", "k"), "j", {"q"}, {"new"}), "k", {"i"}, {"more"}))",
      R"(let X = Table.ExpandTableColumn(Table.NestedJoin(T, "i", T, "s", "j"), "j", {"q"},
         {"more"}) in Table.ExpandTableColumn(Table.NestedJoin(X, "s", Table.SelectRows(X, each $b), "i", "j",
         JoinKind.#Z), "j", {"more"}, {"new"}))",
      R"(let X = Table.AddRankColumn(T, "new", {"#1", #D}, [RankKind = RankKind.Dense]) in Table.FirstN(X,
         5) & Table.SelectRows(X, each $b))",
      R"(Table.AddRankColumn(T, "new", {{"#1", #D}, "#2"}))",
      R"(Table.ExpandRecordColumn(#MTable.AddColumn(T, "j", each [a = $n, b = $t, c = a + 1]), "j", {"b", "c", "d"}, {"b2", "new", "d"}))",
      R"(Table.ExpandListColumn(#MTable.AddColumn(T, "new", each {$n, $t}), "new"))",
      R"(Table.ExpandListColumn(Table.AddColumn(T, "new", each {1..[g] * 2}), "new"))",
      R"(Table.ExpandListColumn(Table.TransformColumns(Table.AddColumn(T, "new", each $t), {"new",
         Splitter.SplitTextByDelimiter("a")}), "new"))",
      R"(Table.SelectRows(Table.AddColumn(T[[#1], [q]], "new", each if [q] > 6 then "" else null),
         each not List.IsEmpty(List.RemoveMatchingItems(Record.FieldValues(_), {"", null}))))"}}};

/// The length of the expression that a text starts with, up to the comma or the bracket that ends it.
qsizetype extentOf(QStringView text) {
    int depth = 0;
    bool inText = false;
    for (qsizetype at = 0; at < text.size(); ++at) {
        inText = inText != (text[at] == '"');
        depth += inText                                   ? 0
                 : QStringView(u"([{").contains(text[at]) ? 1
                 : QStringView(u")]}").contains(text[at]) ? -1
                                                          : 0;
        if (depth < 0 || (depth == 0 && !inText && (text[at] == ',' || text[at] == ' '))) {
            return at;
        }
    }
    return text.size();
}

} // namespace

QString randomIdiom(QRandomGenerator& random) {
    const auto pick = [&](const QStringList& choices) { return choices[random.bounded(int(choices.size()))]; };
    const QStringList keys = {"n", "n", "N", "N", "c", "w", "any", "m", "z", "u", "b", "h"};
    QString m = prepared + "Table.RenameColumns(Table.SelectColumns(#T, " +
                listOf(chainColumns).replace(R"("any")", R"("new")") + R"(, MissingField.UseNull), {"new", "any"}))";
    // From the end, so that a form with `%` finds its operand whole.
    static const QRegularExpression mark("#[A-Z]");
    for (qsizetype at = m.lastIndexOf(mark); at >= 0; at = m.lastIndexOf(mark)) {
        QString form = pick(forms[m[at + 1]]);
        const qsizetype taken = form.contains('%') ? extentOf(QStringView(m).sliced(at + 2)) : 0;
        m.replace(at, 2 + taken, form.replace('%', m.mid(at + 2, taken)));
    }
    return m.replace("#1", pick(keys)).replace("#2", pick(keys));
}

} // namespace millrace::test
