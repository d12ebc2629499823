#include "tests/model/dataflow/in_memory.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {
namespace {

QByteArray loadingTo(const QByteArray& settings, const QByteArray& target = "T", const QByteArray& more = {}) {
    return "section S; [DataDestinations = {[Definition = [Kind = \"Reference\", QueryName = \"" + target +
           "\", IsNewTarget = true], Settings = [" + settings + "]]}" + more + "] Q = 1; T = 2; Format = 3;";
}

Destination destinationOf(const Dataflow& dataflow) {
    return dataflow.query("Q").destinations.at(0);
}

class QueriesTest : public QObject {
    Q_OBJECT

private slots:
    void stepsAreTheOuterVariables() {
        const Dataflow dataflow = inMemory("section S; A = let x = let y = 1 in y, #\"z z\" = x in x; B = 1 + 2;");
        QStringList steps;
        for (const Query& query : dataflow.queries()) {
            for (const Step& step : query.steps) {
                steps << step.name + ": " + dataflow.document()->textOf(step.value->span);
            }
        }
        QCOMPARE(steps, QStringList({"x: let y = 1 in y", "z z: x", "Source: 1 + 2"}));
    }

    void roles_data() {
        QTest::addColumn<int>("role");
        const auto row = [](const char* text, Query::Role role) { QTest::newRow(text) << static_cast<int>(role); };
        row("1 meta [IsParameterQuery = true]", Query::Role::Parameter);
        row("let Q = 1 meta [IsParameterQuery = true] in Q", Query::Role::Parameter);
        row("1 meta [IsParameterQuery = false]", Query::Role::Data);
        row("each 1", Query::Role::Function);
        row("let f = (x) => x, g = (f) in g", Query::Role::Function);
        row("let f = () => 1 in Value.ReplaceType(f, t) meta []", Query::Role::Function);
        row("let f = () => 1 in f()", Query::Role::Data);
        row("let a = b, b = a in a", Query::Role::Data);
    }

    void roles() {
        QFETCH(int, role);
        const Query query = inMemory(QByteArray("section S; Q = ") + QTest::currentDataTag() + ';').query("Q");
        QCOMPARE(static_cast<int>(query.role), role);
        QCOMPARE(query.staged, query.role == Query::Role::Data);
    }

    void referencesRespectScope_data() {
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* text, const QString& expected) { QTest::newRow(text) << expected; };
        row("B & #\"A\" & B & Q & Other", "B A");
        row("let x = A, A = 1 in A", "");
        row("let A = A + 1 in A", "A");
        row("let A = () => @A() in A", "");
        row("let A = 1 in let A = A in A", "");
        row("[A = 1, x = A]", "");
        row("[A = A]", "A");
        row("{(A) => A, (x) => B}", "B");
        row("{(A) => A, A}", "A");
        row("try 1 catch (A) => A", "");
        row("x[A] & [B] & \"A\"", "");
        row("(A) => S!A & Elsewhere!B", "A");
        row("type [A = B]", "B");
    }

    void referencesRespectScope() {
        QFETCH(QString, expected);
        const Dataflow dataflow = inMemory(QByteArray("section S; A = 1; B = 2; Q = ") + QTest::currentDataTag() + ';');
        QCOMPARE(dataflow.query("Q").references.join(' '), expected);
    }

    void readsTheDefaultDestination() {
        const Dataflow dataflow = inMemory(
            "[DefaultOutputDestinationSettings = [DestinationDefinition = [Kind = \"Reference\", QueryName = \"T\"], "
            "UpdateMethod = [Kind = \"Append\"]]] section S; [BindToDefaultDestination = true] Q = 1; "
            "[BindToDefaultDestination = false] R = 1; T = 2;");
        const Destination destination = destinationOf(dataflow);
        QCOMPARE(destination.query, "T");
        QCOMPARE(destination.unsupported, "");
        QVERIFY(destination.isDefault && destination.allowCreation && !destination.dynamicSchema);
        QVERIFY(dataflow.query("R").destinations.empty());
        QCOMPARE(dataflow.query("T").role, Query::Role::DestinationTarget);
    }

    void readsAutomaticAndManualSettings() {
        const Destination automatic = destinationOf(inMemory(loadingTo("Kind = \"Automatic\"")));
        QCOMPARE(automatic.method, UpdateMethod::Replace);
        QVERIFY(!automatic.isDefault && automatic.dynamicSchema && automatic.unsupported.isEmpty());

        const Destination manual = destinationOf(inMemory(loadingTo(
            "Kind = \"Manual\", AllowCreation = false, DynamicSchema = false, UpdateMethod = [Kind = \"Append\"], "
            "ColumnSettings = [Mappings = {[SourceColumnName = \"a\", DestinationColumnName = \"b\"]}]")));
        QCOMPARE(manual.method, UpdateMethod::Append);
        QVERIFY(!manual.allowCreation && !manual.dynamicSchema && manual.unsupported.isEmpty());
        QCOMPARE(manual.mappings.at(0).source + manual.mappings.at(0).destination, "ab");
    }

    void unsupportedDestinationsSayWhy() {
        const auto reason = [](const QByteArray& mashup) { return destinationOf(inMemory(mashup)).unsupported; };
        const QByteArray automatic = "Kind = \"Automatic\"";
        const QByteArray file =
            loadingTo(automatic + ", TypeSettings = [Kind = \"File\", TransformationQueryName = \"Format\"]");
        QCOMPARE(reason(file), "");
        QVERIFY(reason(QByteArray(file).replace("\"File\"", "\"Stream\"")).contains("kind \"Stream\""));
        QCOMPARE(inMemory(file).query("Format").role, Query::Role::DestinationTarget);
        QVERIFY(reason(loadingTo("Kind = \"Magic\"")).contains("\"Magic\""));
        QVERIFY(reason(loadingTo("Kind = \"Manual\", UpdateMethod = [Kind = \"Merge\"]")).contains("\"Merge\""));
        QVERIFY(reason(loadingTo(automatic, "Gone")).contains("\"Gone\", which does not exist"));
        QVERIFY(reason(loadingTo(automatic, "Q")).contains("its own destination"));
        QVERIFY(reason(loadingTo(automatic, "T", ", IncrementalRefreshSettings = []")).contains("WindowSize"));
        QVERIFY(reason("section S; [BindToDefaultDestination = true] Q = 1;").contains("the dataflow has none"));
    }
};

const bool registered = registerSuite<QueriesTest>();

} // namespace
} // namespace millrace::test

#include "queries_test.moc"
