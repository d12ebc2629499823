#include "model/dataflow/dataflow.h"
#include "runtime/load/dataflows/samples.h"
#include "tests/support/servers/mock_systemd.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/ui/support/get_data_gestures.h"
#include "tests/ui/support/grid_gestures.h"
#include "ui/runs/timeline/timeline_view.h"

#include <QTest>
#include <thread>

namespace millrace::test {
namespace {

constexpr int timeoutMs = 60'000;

using Part = ui::ColumnHeader::Part;

const char* nightlyQueries();

/// Does what docs/tour.md says, and opens the other screens that the manual shows.
class TourTest : public QObject {
    Q_OBJECT

    QTemporaryDir documents_;
    std::optional<TestWindow> window_;

    QString sample(const QString& name) const { return documents_.filePath("Millrace samples/" + name); }

    void expect(const QString& text) const { QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains(text), timeoutMs); }

    void getTheData() {
        openSource(*window_, "Text/CSV", sample("data/airports.csv"));
        expect("Checked 3,376 rows");
        window_->takePicture("import");
        confirm(*window_);
        getData(*window_, "Parquet", sample("data/flights-3m.parquet"));
        window_->fill("Name of the query", "LateByState");
        QTest::keyClick(window_->visible<QLineEdit>("Name of the query"), Qt::Key_Return);
    }

    void shapeIt() {
        clickHeading(*window_, "delay", Part::Button);
        window_->clickMenu("Number filters", {"Is greater than"});
        window_->fill("Value 1", "15");
        window_->click("OK");
        rowsShown(*window_);
        window_->clickMenu("Combine", {"Merge queries"});
        window_->pick("Query to merge with", "airports");
        selectColumns(*window_, {"origin"}, "First table");
        selectColumns(*window_, {"iata"}, "Second table");
        expect("599,055 of 599,055 rows");
        window_->takePicture("merge");
        window_->click("OK");
        clickHeading(*window_, "airports", Part::Button);
        window_->click("OK");
        selectColumns(*window_, {"state"});
        window_->click("Group by");
        window_->click("OK");
        QVERIFY(rowsShown(*window_).startsWith("state Count / NV "));
    }

private slots:
    void initTestCase() { writeSamples(sample({})); }
    void cleanup() { window_.reset(); }

    void fromAnEmptyWorkspaceToAReport() {
        const MockSystemd systemd;
        window_.emplace(QString());
        window_->click("New workspace");
        window_->fill("Name", "Tour");
        window_->fill("Location", documents_.path());
        window_->click("OK");
        window_->click("New dataflow");
        window_->fill("Name", "Delays");
        window_->click("OK");
        getTheData();
        shapeIt();

        window_->click("Add destination");
        window_->fill("Name of the store", "Lake");
        window_->takePicture("destination");
        confirm(*window_);
        window_->click("Refresh");
        expect("Run 1 succeeded");
        window_->takePicture("refreshed");

        window_->click("Schedule");
        window_->takePicture("schedule");
        window_->visible<QDialog>()->reject();
        window_->click("Recent runs");
        window_->clickMenu("Export", {"Report as a web page…"});
        static_cast<QDialog*>(window_->visible<QFileDialog>())->accept();
        expect("Exported to");
        QVERIFY(contentsOf(documents_.filePath("Tour/Delays run 1.html")).contains("LateByState"));
    }

    void theSamples() {
        window_.emplace(sample("Flights.Dataflow"));
        window_->click("Refresh");
        expect("Run 1 succeeded");
        window_->takePicture("window");

        window_->clickRow("Workspace", "Flights by month");
        window_->clickMenu("Destination", {"Partitions…"});
        expect("3,000,000 rows in");
        window_->takePicture("partitions");
        window_->visible<QDialog>()->reject();

        window_->clickRow("Workspace", "Ten queries");
        window_->click("Refresh");
        expect("Run 2 succeeded");

        window_->clickRow("Workspace", "Events");
        window_->click("Run all");
        QTRY_VERIFY_WITH_TIMEOUT(window_->visible<QWidget>("Chart") != nullptr, timeoutMs);
        window_->takePicture("kql");
    }

    void aNightlyLoad() {
        const WebServer server([](const Asked& asked) {
            std::this_thread::sleep_for(std::chrono::milliseconds(asked.target.contains("fares") ? 1100 : 450));
            return Answer{R"([{"day": 1, "value": 12}, {"day": 2, "value": 15}])"};
        });

        DataflowFiles files = Dataflow::load(sample("Flights.Dataflow")).files();
        files.mashup += QString(nightlyQueries()).replace("SERVER", server.url()).toUtf8();
        QDir().mkpath(sample("Nightly.Dataflow"));
        Dataflow::fromFiles(sample("Nightly.Dataflow"), files).save();
        window_.emplace(sample("Nightly.Dataflow"));
        window_->resize(window_->width(), 960);
        window_->clickRow("Queries", "Fares");
        expect("wants to connect to");
        window_->click("Allow");
        window_->click("Refresh");
        expect(" succeeded");
        window_->click("Recent runs");
        expect("makes its requests one after another");
        auto* view = window_->visible<ui::TimelineView>();
        view->toggle(view->timeline()->analysis->evaluationsOf("Weather").at(0));
        window_->takePicture("run");
    }

    void aDatabase() {
        const PostgresServer server;
        const GivenCredential credential(server.source(), PostgresServer::credential());
        server.run("CREATE TABLE customers (id int); CREATE TABLE products (id int);"
                   "CREATE TABLE orders AS SELECT n id, date '2026-01-01' + n / 3 placed, n * 7 % 40 + 1 customer,"
                   " (n * 13.37)::numeric(10, 2) amount FROM generate_series(1, 50) n");
        window_.emplace(sample("Flights.Dataflow"));
        window_->clickMenu("Get data", {"PostgreSQL database"});
        window_->fill("Server", server.address());
        window_->fill("Database", "postgres");
        window_->click("Connect");
        window_->clickRow("Navigator", "public.orders");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 0, 3), "13.37", timeoutMs);
        window_->takePicture("connect");
    }
};

// After the class, because moc loses its way in raw strings.
const char* nightlyQueries() {
    return R"(
        [BindToDefaultDestination = true] shared Weather = let
            Source = Table.FromColumns({{"ATL", "DFW", "LAX", "ORD", "PHX", "SEA"}}, {"iata"}),
            #"Asked for weather" = Table.AddColumn(Source, "days", each Json.Document(Web.Contents("SERVER/" & [iata]))),
            #"Expanded days" = Table.ExpandListColumn(#"Asked for weather", "days"),
            #"Expanded fields" = Table.ExpandRecordColumn(#"Expanded days", "days", {"day", "value"}) in #"Expanded fields";
        [BindToDefaultDestination = true] shared Fares = Table.FromRecords(Json.Document(Web.Contents("SERVER/fares")));
        [BindToDefaultDestination = true] shared Routes =
            Table.Group(Flights, {"origin", "destination"}, {{"flights", Table.RowCount, Int64.Type}});
        [BindToDefaultDestination = true] shared WeatherByRoute = Table.Join(Routes, "origin", Weather, "iata");)";
}

const bool registered = registerSuite<TourTest>();

} // namespace
} // namespace millrace::test

#include "tour_test.moc"
