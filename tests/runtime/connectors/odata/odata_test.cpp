#include "model/m/parser.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/evaluator/evaluator.h"
#include "tests/runtime/support/database_chains.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/server_process.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRandomGenerator>
#include <QTest>

namespace millrace::test {
namespace {

constexpr int hardTables = 24;
const QList<QStringList> hardValues{{"0", "1", "2", "-3", "2147483647"},
                                    {"0", "0.1", "1.14", "2", "9007199254740992", "1e308"},
                                    {"", "a", "A", "a ", "12", "é", "～", "😀", "?"},
                                    {"2020-01-31", "2020-02-29", "9999-12-31"},
                                    {"1", "0"},
                                    {"1", "a"},
                                    {"0", "0.1", "0.2", "1.14", "2"},
                                    {"0.1", "1.14", "1.140000001", "2"},
                                    {"2020-01-31T00:00:00Z", "2020-01-31T00:00:01Z"},
                                    {"2020-01-31T12:00:00.000Z", "2020-01-31T12:00:00.001Z"},
                                    {"0", "24"},
                                    {"00:00:00", "23:59:59"}};

QJsonObject entityOf(const QStringList& names, const QStringList& cells) {
    QJsonObject entity;
    for (qsizetype at = 0; at < cells.size(); ++at) {
        const bool isLogical = names[at] == "f" || names[at] == "c4";
        entity[names[at]] = cells[at].isNull() ? QJsonValue() : isLogical ? QJsonValue(cells[at] == "1") : cells[at];
    }
    return entity;
}

QByteArray allRows() {
    QJsonArray plain;
    for (const QStringList& row : plainRows()) {
        plain << entityOf({"id", "n", "x", "d", "t", "day", "f"}, row);
    }
    QJsonArray hard;
    QRandomGenerator random(1);
    for (int part = 0; part < hardTables; ++part) {
        for (const QStringList& row : randomRows(hardValues, random)) {
            hard << entityOf(QString("id part c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11").split(' '),
                             QStringList{QString::number(hard.size()), QString::number(part)} + row);
        }
    }
    return QJsonDocument(QJsonObject{{"Plain", plain},
                                     {"Hard", hard},
                                     {"Customers", QJsonArray{entityOf({"id", "name"}, {"1", "North"}),
                                                              entityOf({"id", "name"}, {"2", "South"})}},
                                     {"Orders", QJsonArray{entityOf({"id", "customer_id"}, {"5", "1"}),
                                                           entityOf({"id"}, {"6"})}}})
        .toJson();
}

Answer json(QByteArray body) {
    return {body.replace('\'', '"'), 200, {{"Content-Type", "application/json"}}};
}

/// A service of version 2, whose second page is at `next`.
Answer oldService(const Asked& asked, const QByteArray& next) {
    if (asked.target.contains("metadata")) {
        return {"<edmx:Edmx Version='1.0' xmlns:edmx='urn:edmx'><edmx:DataServices><Schema Namespace='N'>"
                "<EntityType Name='T'><Key><PropertyRef Name='id'/></Key><Property Name='id' Type='Edm.Int64'/>"
                "<Property Name='at' Type='Edm.DateTime'/></EntityType><EntityContainer Name='C'>"
                "<EntitySet Name='Ts' EntityType='N.T'/></EntityContainer></Schema></edmx:DataServices></edmx:Edmx>"};
    }
    return json(asked.target.contains("skiptoken") ? "{'d': {'results': [{'id': '9007199254740993', 'at': null}]}}"
                : asked.target.contains("Ts")
                    ? "{'d': {'results': [{'id': '1', 'at': '/Date(86400000)/'}], '__next': '" + next + "'}}"
                    : "{'d': {'EntitySets': ['Ts']}}");
}

class ODataTest : public QObject {
    Q_OBJECT

    TestWorkspace workspace_;
    int port_ = freePort();
    ServerProcess server_;

    QString feed(const QString& path = {}) const {
        return "OData.Feed(\"http://127.0.0.1:" + QString::number(port_) + "/odata" + path + "\")";
    }
    QString set(const QString& name) const { return feed() + "{[Name = \"" + name + "\"]}[Data]"; }
    static QString run(const QString& m) { return evaluate(m, m::Folding::Auto); }

private slots:
    void initTestCase();
    void readsEveryPage();
    void readsAnAddressInTheService();
    void foldsColumnsFiltersSortsAndFirstRows();
    void expandsRelatedEntities();
    void randomSelectionsAgree();
    void randomChainsAgree();
    void readsVersion2();
    void followsNoPageToAnotherServer();
    void aPageThatBreaksOffFails();
};

void ODataTest::initTestCase() {
    workspace_.write("rows.json", allRows());
    server_.startScript("odata.js", "cds-serve", {QString::number(port_), workspace_.path("rows.json")});
}

void ODataTest::readsEveryPage() {
    QCOMPARE(run(feed() + "[Name]"), R"({"Plain", "Hard", "Customers", "Orders"})");
    QCOMPARE(run("List.Sum(" + set("Plain") + "[id])"), "1830");
    QCOMPARE(run(set("Plain") + "{0}"),
             R"([id = 1, n = 2, x = 2.5, d = 2.5, t = "B", day = #date(2021, 6, 13), f = false])");
    QCOMPARE(errorsOf(load(workspace_, set("Plain"))), "");
    QCOMPARE(stored(workspace_, "T").count("#date(2020"), 20);
}

void ODataTest::readsAnAddressInTheService() {
    QCOMPARE(run("List.Count(" + feed("/Plain?$filter=id gt 4") + "[id])"), "56");
    QCOMPARE(run(feed("/Customers(2)") + "[name]"), "\"South\"");
    QVERIFY(run(feed("/Nothing")).contains("404"));
}

void ODataTest::foldsColumnsFiltersSortsAndFirstRows() {
    m::Evaluator evaluator(syntax::parse("Table.FirstN(Table.Sort(Table.SelectRows(" + set("Plain") +
                                         R"(, each [n] > 1), {"day", Order.Descending}), 3)[[t]])"),
                           testHost(m::Folding::Auto));
    QCOMPARE(plan::foldedSql(evaluator.evaluate().table()).section('\n', 1),
             "Plain?$select=t&$filter=n gt 1&$orderby=day desc,id&$top=3");
}

void ODataTest::expandsRelatedEntities() {
    QCOMPARE(
        run("Table.ToRows(Table.ExpandRecordColumn(" + set("Orders") + R"(, "customer", {"name"})[[id], [name]]))"),
        R"({{5, "North"}, {6, null}})");
    QCOMPARE(run("Table.ToRows(Table.ExpandTableColumn(" + set("Customers") + R"(, "orders", {"id"}, {"order"})))"),
             R"({{1, "North", 5}, {2, "South", null}})");
}

void ODataTest::randomSelectionsAgree() {
    compareRandomSelections(set("Plain"));
}

void ODataTest::randomChainsAgree() {
    QStringList tables;
    while (tables.size() < hardTables) {
        tables << withChainNames("Table.SelectRows(Db, each [part] = " + QString::number(tables.size()) + ')');
    }
    compareRandomChains(set("Hard"), tables, 60, 1000);
}

void ODataTest::readsVersion2() {
    const WebServer server([](const Asked& asked) { return oldService(asked, "Ts?$skiptoken=1"); });
    QCOMPARE(run("Table.ToRows(OData.Feed(\"" + server.url("/svc") + "\"){0}[Data])"),
             "{{1, #datetime(1970, 1, 2, 0, 0, 0)}, {9007199254740993, null}}");
}

void ODataTest::aPageThatBreaksOffFails() {
    const WebServer server([](const Asked& asked) {
        return asked.target.contains("skiptoken") ? json("{'value': [], 'error': {'message': 'Lost'}}")
                                                  : oldService(asked, "Ts?$skiptoken=1");
    });
    QVERIFY(run("Table.ToRows(OData.Feed(\"" + server.url("/svc") + "\"){0}[Data])").contains("breaks off"));
}

void ODataTest::followsNoPageToAnotherServer() {
    const WebServer other([](const Asked&) { return Answer(); });
    const WebServer server(
        [&](const Asked& asked) { return oldService(asked, other.url("/Ts?$skiptoken=1").toUtf8()); });
    QVERIFY(run("Table.ToRows(OData.Feed(\"" + server.url("/svc") + "\"){0}[Data])").contains("on another server"));
    QVERIFY(other.asked().empty());
}

const bool registered = registerSuite<ODataTest>();

} // namespace
} // namespace millrace::test

#include "odata_test.moc"
