#include "model/kql/completion.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {
namespace {

const completion::Glossary library = {{"bin", {"bin(value, size)"}}, {"external_table", {"external_table(name)"}}};

/// The script with the best suggestion taken at the `^`.
QString completed(QString script) {
    const int caret = int(script.indexOf('^'));
    const auto found = kql::suggest(script.remove('^'), caret, {{"Sales"}, {}, {"Unit price", "bytes"}}, library);
    return found.items.empty() ? QString()
                               : script.replace(found.replaced.begin, found.replaced.length(), found.items[0].text);
}

QString inputOf(QString script) {
    const qsizetype caret = script.indexOf('^');
    return kql::inputAt(script.remove('^'), caret).simplified();
}

} // namespace

class KqlCompletionTest : public QObject {
    Q_OBJECT

private slots:
    void suggestsWhatFitsThePlace() {
        QCOMPARE(completed("print 1\n\nSa^"), "print 1\n\nSales");
        QCOMPARE(completed("T | summ^ x"), "T | summarize x");
        QCOMPARE(completed("T | project-a^"), "T | project-away");
        QCOMPARE(completed("T | where un^"), "T | where [\"Unit price\"]");
        QCOMPARE(completed("T | where x cont^"), "T | where x contains");
        QCOMPARE(completed("T | summarize count() by^"), "T | summarize count() by");
        QCOMPARE(completed("T | extend bi^"), "T | extend bin");
        QCOMPARE(completed("let limit = 1; T | take lim^"), "let limit = 1; T | take limit");
        QCOMPARE(completed("T | render tim^"), "T | render timechart");
        QCOMPARE(completed("external_table('S^')"), "external_table(\"Sales\")");
        QCOMPARE(completed(".show q^"), ".show queries");
        QCOMPARE(completed("T | where x == 'b^'"), "");
        QCOMPARE(completed("T // b^"), "");
    }

    void findsTheRowsThatReachTheCaret() {
        QCOMPARE(inputOf("A\n\nlet n = 1; T | take n | where f(^\n\nB"), "let n = 1; T | take n");
        QCOMPARE(inputOf("T | join (U | where ^) on a"), "U");
        QCOMPARE(inputOf("let a = 1; let b = U | take 1 | project ^"), "let a = 1; U | take 1");
        QCOMPARE(inputOf("T | take 1\n\n^"), "");
    }

    void marksTheParameterAndTheMistake() {
        const auto signature = kql::signatureAt("T | extend bin(f(1, 2), ", 24, {}, library).value();
        QCOMPARE(signature.help.declaration.mid(signature.parameter.begin, signature.parameter.length()), "size");
        const auto diagnostics = kql::findDiagnostics("T | where\n\nT | wher x");
        QCOMPARE(diagnostics.size(), 1);
        QCOMPARE(diagnostics[0].span, syntax::Span(15, 19));
    }
};

const bool kqlCompletionRegistered = registerSuite<KqlCompletionTest>();

} // namespace millrace::test

#include "typing_test.moc"
