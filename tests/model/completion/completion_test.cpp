#include "model/completion/diagnostics.h"
#include "model/completion/signature.h"
#include "model/completion/suggestions.h"
#include "tests/model/dataflow/in_memory.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

namespace millrace::completion {

// Declared first, because moc loses its way in raw strings.
class CompletionTest : public QObject {
    Q_OBJECT

private slots:
    void theFirstSuggestionIsWritten_data();
    void theFirstSuggestionIsWritten();
    void nothingIsSuggested_data();
    void nothingIsSuggested();
    void confidenceDependsOnThePlace();
    void nearerNamesComeFirstAndHideOthers();
    void theSignatureMarksTheArgument_data();
    void theSignatureMarksTheArgument();
    void mistakesAreFound_data();
    void mistakesAreFound();
    void anyNameWillDoUntilTheNamesAreKnown();
    void aStepSeesItsSiblingsAndTheQueries();
    void anyTextAndCaretWillDo();
};

namespace {

using Confidence = Suggestions::Confidence;

const Glossary library{
    {"Table.SelectRows", {"Table.SelectRows(table as table, condition as function) as table", "Filters."}},
    {"Table.Sort", {"Table.Sort(table as table, criteria as any) as table", "Sorts."}},
    {"Text.Start", {"Text.Start(text as nullable text, optional count as number) as nullable text", "Cuts."}},
    {"Order.Ascending", {{}, "Smallest first."}},
};

const Names names{.queries = {"Sales", "Exchange rates", "Tax"},
                  .steps = {"Source", "Changed type"},
                  .columns = {"Name", "Unit price", "Cost ($)", "Say \"hi\""},
                  .declarations = {{"Tax", "Tax(amount, optional rate as number)"}},
                  .ownStep = "Own"};

/// `|` is the caret.
std::pair<QString, int> split(QString marked) {
    const auto caret = static_cast<int>(marked.indexOf('|'));
    return {marked.remove(caret, 1), caret};
}

Suggestions suggestedAt(const QString& marked) {
    const auto [text, caret] = split(marked);
    return suggest(text, caret, names, library);
}

QStringList textsAt(const QString& marked) {
    QStringList texts;
    std::ranges::transform(suggestedAt(marked).items, std::back_inserter(texts), &Suggestion::text);
    return texts;
}

void addColumns() {
    QTest::addColumn<QString>("marked");
    QTest::addColumn<QString>("expected");
}

void addRow(const QString& marked, const QString& expected = {}) {
    QTest::newRow(qUtf8Printable(marked)) << marked << expected;
}

bool liesIn(syntax::Span span, const QString& text) {
    return span.begin >= 0 && span.begin <= span.end && span.end <= text.size();
}

} // namespace

void CompletionTest::theFirstSuggestionIsWritten_data() {
    addColumns();
    addRow("Table.Sel|", "Table.SelectRows");
    addRow("Table.|", "Table.SelectRows");
    addRow("table.so|(x)", "Table.Sort(x)");
    addRow("Table.So|mething(x)", "Table.Sort(x)");
    addRow("tablesort|", "Table.Sort");
    addRow("Table.Rows|", "Table.SelectRows");
    addRow("f(asc|)", "f(Order.Ascending)");
    addRow("f(Chan|, 1)", R"m(f(#"Changed type", 1))m");
    addRow(R"m(f(#"Exch|, 1))m", R"m(f(#"Exchange rates", 1))m");
    addRow(R"m(f(#"Exch|", 1))m", R"m(f(#"Exchange rates", 1))m");
    addRow("let First = 1, Second = Fi| in Second", "let First = 1, Second = First in Second");
    addRow("let A = La|, Later = 1 in A", "let A = Later, Later = 1 in A");
    addRow("(amount as number) => amo|", "(amount as number) => amount");
    addRow("if x th|", "if x then");
    addRow("type nullable datetimez|", "type nullable datetimezone");
    addRow("each [|", "each [Name]");
    addRow("each [un| > 1", "each [Unit price] > 1");
    addRow("each [Unit |", "each [Unit price]");
    addRow("each [pri|", "each [Unit price]");
    addRow("each [Co|]", R"m(each [#"Cost ($)"])m");
    addRow("each [Un|known] > 1", "each [Unit price] > 1");
    addRow("each [|Old]", "each [Name]");
    addRow("each [Na| and [B]", "each [Name] and [B]");
    addRow("each [Total = [Na|]", "each [Total = [Name]]");
    addRow(R"m(each [#"Cos| & "x")m", R"m(each [#"Cost ($)"] & "x")m");
    addRow(R"m(f({"Sa|"}))m", R"m(f({"Say ""hi"""}))m");
    addRow(R"m(f({"Un|, "Name"}))m", R"m(f({"Unit price", "Name"}))m");
    addRow(R"m("é😀" & Sou|)m", R"m("é😀" & Source)m");
}

void CompletionTest::theFirstSuggestionIsWritten() {
    QFETCH(QString, marked);
    const Suggestions found = suggestedAt(marked);
    QVERIFY(!found.items.empty());
    QTEST(split(marked).first.replace(found.replaced.begin, found.replaced.length(), found.items.front().text),
          "expected");
}

void CompletionTest::nothingIsSuggested_data() {
    addColumns();
    for (const char* marked : {"1 // Sou|", "/* Sou| */", "12|", "let Sou|", "let A = 1, Sou| = 2 in A", "\"Na\"|",
                               "[A = 1, Sou|", "zzz|", "Text.ar|", "let Own1 = Own| in 1", "f((inner) => 1, inne|)"}) {
        addRow(marked);
    }
}

void CompletionTest::nothingIsSuggested() {
    QFETCH(QString, marked);
    QCOMPARE(textsAt(marked), QStringList());
}

void CompletionTest::confidenceDependsOnThePlace() {
    QCOMPARE(suggestedAt("S|").confidence, Confidence::Likely);
    QCOMPARE(suggestedAt("each [N|").confidence, Confidence::Likely);
    QCOMPARE(suggestedAt("Options = [|").confidence, Confidence::Possible);
    QCOMPARE(suggestedAt(R"m(f(x, "N|"))m").confidence, Confidence::Possible);
    QCOMPARE(suggestedAt(R"m(each [Region] = "N|")m").confidence, Confidence::OnRequest);
    QCOMPARE(suggestedAt("f(|").confidence, Confidence::OnRequest);
}

void CompletionTest::nearerNamesComeFirstAndHideOthers() {
    QCOMPARE(textsAt("(Table1) => let Tally = 1 in Ta|"),
             QStringList({"Table1", "Tally", "Tax", "Table.SelectRows", "Table.Sort", "#table"}));
    const Suggestions hidden = suggestedAt("(Sales) => Sal|");
    QCOMPARE(hidden.items.size(), 1);
    QCOMPARE(hidden.items.front().kind, Suggestion::Kind::Parameter);
}

void CompletionTest::theSignatureMarksTheArgument_data() {
    addColumns();
    addRow("Text.Start(|", "Text.Start: text as nullable text");
    addRow(R"m(Text.Start("a, (b", |))m", "Text.Start: optional count as number");
    addRow("Text.Start(a, b, |", "Text.Start: ");
    addRow("Table.Sort({1, 2|}, x)", "Table.Sort: table as table");
    addRow("Table.Sort(let a = 1, b = 2 in a|, x)", "Table.Sort: table as table");
    addRow("Table.Sort(t /* , */|", "Table.Sort: table as table");
    addRow("Table.SelectRows(t, (a, b) => a|", "Table.SelectRows: condition as function");
    addRow("Table.SelectRows(t, each Text.Start([a]|", "Text.Start: text as nullable text");
    addRow("Table.SelectRows(t, each Text.Start([a], 1) = unknown(1, |", "Table.SelectRows: condition as function");
    addRow("Tax(1, |)", "Tax: optional rate as number");
    addRow("(Tax) => Tax(|)");
    addRow("Text.Start(a)|");
}

void CompletionTest::theSignatureMarksTheArgument() {
    QFETCH(QString, marked);
    const auto [text, caret] = split(marked);
    QString shown;
    if (const std::optional<Signature> found = signatureAt(text, caret, names, library)) {
        const QString& declaration = found->help.declaration;
        shown =
            declaration.section('(', 0, 0) + ": " + declaration.mid(found->parameter.begin, found->parameter.length());
    }
    QTEST(shown, "expected");
}

void CompletionTest::mistakesAreFound_data() {
    addColumns();
    addRow(R"m(Table.SelectRows(#"Changed type", each _[Any] > Tax(Section1!Sales)))m");
    addRow("let f = (n) => @f(n - 1), r = [a = 1, b = a] in f(r)");
    addRow("(n) => @Own(n - 1)");
    addRow("Own", "Own: The name 'Own' wasn't recognized.");
    addRow("Table.sort(Sorce)", "Table.sort: The name 'Table.sort' wasn't recognized. Did you mean Table.Sort?\n"
                                "Sorce: The name 'Sorce' wasn't recognized. Did you mean Source?");
    addRow("let Total = 1 in Totl", "Totl: The name 'Totl' wasn't recognized. Did you mean Total?");
    addRow("each Name", "Name: The name 'Name' wasn't recognized. The column is written [Name].");
}

void CompletionTest::mistakesAreFound() {
    QFETCH(QString, marked);
    QStringList found;
    for (const Diagnostic& diagnostic : findDiagnostics(marked, names, library)) {
        found << marked.mid(diagnostic.span.begin, diagnostic.span.length()) + ": " + diagnostic.message;
    }
    QTEST(found.join('\n'), "expected");
}

void CompletionTest::anyNameWillDoUntilTheNamesAreKnown() {
    QVERIFY(findDiagnostics("Unknown + 1", std::nullopt, library).empty());
    for (const auto& [marked, underlined] : {std::pair("let\r\n  A = \"é😀\" & |,\r\n  B = 1\r\nin A", ","),
                                             {"f(1, Unknown |", "Unknown"},
                                             {"1 + |\"open", "\"open"}}) {
        const auto [text, offset] = split(marked);
        const std::vector<Diagnostic> found = findDiagnostics(text, std::nullopt, library);
        QCOMPARE(found.size(), 1);
        QCOMPARE(found.front().offset, offset);
        QCOMPARE(text.mid(found.front().span.begin, found.front().span.length()), underlined);
    }
}

void CompletionTest::aStepSeesItsSiblingsAndTheQueries() {
    const Dataflow dataflow = test::inMemory(R"m(section Section1;
shared #"Add tax" = let F = (amount as number, optional rate as nullable number) as number => amount in F;
shared Twice = (x) => 2 * x;
shared Q = let A = 1, Twice = 2, C = A in C;)m");
    const Names inStep = namesAt(dataflow, "Q", "C");
    QCOMPARE(inStep.queries, QStringList({"Add tax", "Twice", "Q"}));
    QCOMPARE(inStep.steps, QStringList({"A", "Twice"}));
    QCOMPARE(inStep.ownStep, "C");
    QCOMPARE(inStep.declarations.keys(), QStringList("Add tax"));
    QCOMPARE(inStep.declarations["Add tax"],
             R"m(#"Add tax"(amount as number, optional rate as nullable number) as number)m");
    const Names whole = namesAt(dataflow, "Q", {});
    QVERIFY(whole.steps.isEmpty());
    QCOMPARE(whole.declarations["Twice"], "Twice(x)");
}

void CompletionTest::anyTextAndCaretWillDo() {
    const QStringList pieces =
        QString(R"m(let~in~ ~ ~,~=~=>~(~)~[~]~{~}~"~#"~#!"~#~.~/*~*/~//~Tax~Table.~Na~each~type~1~😀~@~as)m")
            .split('~') +
        QStringList{"\n", "\r"};
    QRandomGenerator random(4);
    for (int round = 0; round < 1500; ++round) {
        QString text;
        for (int count = random.bounded(12); count > 0; --count) {
            text += pieces[random.bounded(pieces.size())];
        }
        for (int caret = 0; caret <= text.size(); ++caret) {
            const Suggestions found = suggest(text, caret, names, library);
            QVERIFY2(liesIn(found.replaced, text), qUtf8Printable(text));
            QVERIFY2(found.items.empty() || (found.replaced.begin <= caret && caret <= found.replaced.end),
                     qUtf8Printable(text));
            const std::optional<Signature> signature = signatureAt(text, caret, names, library);
            QVERIFY2(!signature || liesIn(signature->parameter, signature->help.declaration), qUtf8Printable(text));
        }
        for (const Diagnostic& diagnostic : findDiagnostics(text, names, library)) {
            QVERIFY2(liesIn(diagnostic.span, text) && diagnostic.offset <= text.size(), qUtf8Printable(text));
        }
    }
}

const bool registered = test::registerSuite<CompletionTest>();

} // namespace millrace::completion

#include "completion_test.moc"
