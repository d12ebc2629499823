#include "tests/support/examples/planted_causes.h"

#include "model/dataflow/dataflow.h"
#include "model/edits/remedies.h"

#include <QDir>
#include <QJsonArray>
#include <QUrlQuery>

#include <QThread>
#include <atomic>
#include <thread>

namespace millrace::test {
namespace {

using enum Fix::Action;

/// `/wait/500` answers after 500 ms. `/busy` refuses every other request.
Answer answer(const Asked& asked) {
    static std::atomic<int> requests = 0;
    const QStringList path = QUrl(asked.target).path().split('/');
    if (path.value(1) == "busy" && ++requests % 2 == 1) {
        return {.status = 429, .headers = {{"Retry-After", "1"}}};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(path.value(2).toInt()));
    return {R"([{"n": 1}, {"n": 2}, {"n": 3}])"};
}

QByteArray salesOf(int rows) {
    QString text = "Id,Product,Quantity,Note\n";
    for (int id = 0; id < rows; ++id) {
        text += QString("%1,%2,%3,note %4\n").arg(id).arg(id * 7 % 1000).arg(id % 20).arg(id % 977);
    }
    return text.toUtf8();
}

QByteArray costsOf(int rowsPerProduct) {
    QString text = "Key,Cost\n";
    for (int row = 0; row < 1000 * rowsPerProduct; ++row) {
        text += QString("%1,%2\n").arg(row % 1000).arg(row % 89);
    }
    return text.toUtf8();
}

QString csv(const QString& file, const QStringList& numbers) {
    return R"(Table.TransformColumnTypes(Table.PromoteHeaders(Csv.Document(File.Contents(")" + file + R"("))), {{")" +
           numbers.join(R"(", Int64.Type}, {")") + R"(", Int64.Type}}))";
}

QString sales(int rows) {
    return csv(QString("sales%1.csv").arg(rows), {"Id", "Product", "Quantity"});
}

QString costs(int rowsPerProduct) {
    return csv(QString("costs%1.csv").arg(rowsPerProduct), {"Key", "Cost"});
}

/// Adds up the numbers from 1 to `count`, the long way.
QString sumTo(int count, const QString& start) {
    return QString("List.Accumulate({1..%1}, %2, (sum, n) => sum + n)").arg(count).arg(start);
}

/// Makes a formula one that has to be called for each row, in order.
const QString chance = "0 * Number.Random()";

/// Queries Q1, Q2 and so on. In `m`, ¤ stands for the number.
QString numbered(int count, const QString& m) {
    QString members;
    for (int number = 1; number <= count; ++number) {
        members += QString("[Load] shared Q¤ = " + m + ";\n").replace("¤", QString::number(number));
    }
    return members;
}

QString loaded(const QString& source, const QString& steps) {
    return "[Load] shared Sales = let Source = " + source + ", " + steps + ";\n";
}

std::vector<PlantedCause> ofSteps() {
    const Fix merge{MergeLookup, "Make it a merge", "Sales", "Looked up cost"};
    return {{.name = "A cheap row-wise step before a slow lookup",
             .kind = "lookup",
             .subject = merge.step,
             .members = "shared Costs = " + costs(1) + ';' +
                        loaded(sales(1500), "Cheap = Table.AddColumn(Source, \"Sum\", each " + sumTo(3, "[Id]") + R"m(),
             #"Looked up cost" = Table.AddColumn(Cheap, "Cost",
                (row) => Table.SelectRows(Costs, each [Key] = row[Product] and [Cost] >= )m" +
                                                chance + R"m(){0}[Cost])
                in #"Looked up cost")m"),
             .fix = merge},
            {.name = "A filter that comes late",
             .kind = "late-filter",
             .subject = "Kept large",
             .members = loaded(sales(20'000),
                               "Checked = Table.SelectRows(Source, each " + sumTo(500, "[Id] + " + chance) + R"m( > 0),
             #"Kept large" = Table.SelectRows(Checked, each [Quantity] = 19) in #"Kept large")m"),
             .fix = Fix{MoveFilter, "Move the filter up", "Sales", "Kept large"}},
            {.name = "A merge that multiplies rows",
             .kind = "multiplied-rows",
             .subject = "Expanded",
             .members = "shared Costs = " + costs(40) + ';' + loaded(sales(500'000), R"m(
             Merged = Table.NestedJoin(Source, {"Product"}, Costs, {"Key"}, "Costs", JoinKind.LeftOuter),
             Expanded = Table.ExpandTableColumn(Merged, "Costs", {"Cost"}) in Expanded)m"),
             .edit = {"costs40", "costs1"}},
            {.name = "A row-wise step on one core",
             .kind = "partitions",
             .subject = "Scored",
             .members = loaded(sales(20'000), "Scored = Table.AddColumn(Source, \"Score\", each " +
                                                  sumTo(600, "[Id] + " + chance) + ", type number) in Scored"),
             .fix = Fix{PartitionByRanges, "Partition it", "Sales", {}, 2 * QThread::idealThreadCount(), "Id"}},
            {.name = "A formula that could fold",
             .kind = "folding",
             .subject = "Scored",
             .members = loaded("Table.FirstN(" + sales(1500) + ", 500)",
                               "Scored = Table.AddColumn(Source, \"Score\", each " + sumTo(16'000, "[Id]") +
                                   ", type number) in Scored"),
             .edit = {sumTo(16'000, "[Id]"), "[Id] + 16000 * 16001 / 2"}},
            {.name = "A slow query that six others evaluate again",
             .kind = "staging",
             .subject = "Base",
             .members = "shared Base = let Source = " + sales(1500) + ", Checked = Table.SelectRows(Source, each " +
                        sumTo(3000, "[Id]") + " > 0) in Checked;" +
                        numbered(6, "Table.SelectRows(Base, each [Quantity] > ¤)"),
             .fix = Fix{EnableStaging, "Enable staging", "Base"}},
            {.name = "A delay",
             .kind = "delay",
             .subject = "Paused",
             .members =
                 loaded(sales(1500), "Paused = Function.InvokeAfter(() => Source, #duration(0, 0, 0, 1.5)) in Paused"),
             .edit = {"1.5", "0"}}};
}

} // namespace

PlantedCauses::PlantedCauses() : web_(answer), credential_(postgres_.source(), PostgresServer::credential()) {
    for (const int rows : {1500, 20'000, 500'000}) {
        workspace_.write(QString("sales%1.csv").arg(rows), salesOf(rows));
    }
    for (const int rowsPerProduct : {1, 40}) {
        workspace_.write(QString("costs%1.csv").arg(rowsPerProduct), costsOf(rowsPerProduct));
    }
}

QString PlantedCauses::request(const QString& path, const QString& id) const {
    return "Json.Document(Web.Contents(\"" + web_.url(path) + "\", [Query = [id = Text.From(" + id + ")]]))";
}

PlantedCause PlantedCauses::sixWaitingQueries() const {
    return {.name = "Six queries that filter a file and then wait",
            .kind = "source",
            .subject = web_.url(),
            .members = numbered(
                6, "let Source = " + sales(500'000) +
                       ", Kept = Table.SelectRows(Source, each [Id] = ¤), Asked = Table.AddColumn(Kept, \"n\", each " +
                       request("/wait/2000", "[Id]") + "{0}[n], type number) in Asked"),
            .edit = {"/wait/2000", "/wait/0"}};
}

std::vector<PlantedCause> PlantedCauses::ofSources() const {
    const auto asked = [this](const QString& path, const QString& id) {
        return "Table.FromRecords(" + request(path, id) + ')';
    };
    return {{.name = "Twelve requests, one after another",
             .kind = "requests",
             .subject = "Pages",
             .members = loaded("{1..12}", "Pages = List.Transform(Source, each " + request("/wait/500", "_") +
                                              "), Rows = Table.FromRecords(List.Combine(Pages)) in Rows"),
             .fix = Fix{SetRequestsAtOnce, "Send 8 at once", "Sales", {}, 8}},
            {.name = "A slow source beside a literal that three queries share",
             .kind = "source",
             .subject = web_.url(),
             .members = R"(shared Four = #table({"n"}, {{1}, {2}, {3}, {4}});)" +
                        numbered(3, "Four & " + asked("/wait/1500", "¤")),
             .edit = {"/wait/1500", "/wait/0"}},
            {.name = "pg_sleep beside a query that computes",
             .kind = "source",
             .subject = postgres_.source(),
             .members = loaded(postgres_.m(),
                               R"m(Slept = Value.NativeQuery(Source, "SELECT 1 AS n FROM pg_sleep(2.5)") in Slept)m") +
                        numbered(1, "#table({\"n\"}, {{" + sumTo(1'500'000, "0") + "}})"),
             .edit = {"pg_sleep(2.5)", "pg_sleep(0)"}},
            {.name = "A limit of one",
             .kind = "limit",
             .members = numbered(4, asked("/wait/500", "¤")),
             .fix = Fix{SetLimit, "Set the limit to 4", {}, {}, 4},
             .setting = Fix{.action = SetLimit, .number = 1}},
            {.name = "One connection for four queries",
             .kind = "connections",
             .subject = web_.url(),
             .members = numbered(4, asked("/wait/500", "¤")),
             .fix = Fix{SetConnectionLimit, "Allow 4 connections", {}, {}, 4, web_.url()},
             .setting = Fix{.action = SetConnectionLimit, .number = 1, .subject = web_.url()}},
            {.name = "A server that limits its rate",
             .kind = "retries",
             .subject = web_.url(),
             .members = loaded(asked("/busy", "1"), "More = Source & " + asked("/busy", "2") + " in More"),
             .edit = {"/busy", "/wait/0"}},
            sixWaitingQueries()};
}

std::vector<PlantedCause> PlantedCauses::all() const {
    std::vector<PlantedCause> causes = ofSources();
    std::ranges::move(ofSteps(), std::back_inserter(causes));
    return causes;
}

QString PlantedCauses::write(const PlantedCause& cause, bool remedied) const {
    for (const char* earlier : {"Test.Dataflow", "Lake.Lakehouse/Tables", ".millrace"}) {
        QDir(workspace_.path(earlier)).removeRecursively();
    }
    QString members = cause.members;
    if (remedied && !cause.fix) {
        members.replace(cause.edit.first, cause.edit.second);
    }
    Dataflow dataflow = Dataflow::load(workspace_.dataflow(members));
    for (const std::optional<Fix>& change : {cause.setting, remedied ? cause.fix : std::nullopt}) {
        dataflow = change ? withFix(dataflow, *change) : dataflow;
    }
    dataflow.save();
    return dataflow.folder();
}

QJsonValue PlantedCauses::topAdvice(const QJsonDocument& report) {
    const QJsonArray advice = report["advice"].toArray();
    const auto top =
        std::find_if(advice.begin(), advice.end(), [](const QJsonValue& each) { return each["gainMs"].isDouble(); });
    return top == advice.end() ? QJsonValue() : *top;
}

QString PlantedCauses::wrongAdvice(const PlantedCause& cause, const QJsonDocument& report) {
    const QJsonValue top = topAdvice(report);
    const bool names = cause.subject.isEmpty() || top["step"] == cause.subject || top["source"] == cause.subject ||
                       top["query"] == cause.subject;
    const bool isRight =
        top["kind"] == cause.kind && names && top["remedy"].toString() == cause.fix.value_or(Fix()).label;
    return isRight ? QString() : top["title"].toString("No advice") + ". " + top["evidence"].toString();
}

} // namespace millrace::test
