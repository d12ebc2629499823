#include "runtime/languages/infer/proposal.h"
#include "runtime/values/text/code_pages.h"
#include "tests/model/failure_of.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"
#include "tests/support/test_workbook.h"
#include "tests/support/test_workspace.h"

#include <QTest>

namespace millrace::infer {
namespace {

using Setting = Finding::Setting;
using Severity = Finding::Severity;

const QString clean = "Code,Town,Amount,Day\n007,Zürich,1234.5,2020-06-13\n120,Köln,-0.25,2021-01-02\n";
const QString cleanRows = "{{\"Code\", \"Town\", \"Amount\", \"Day\"}, {\"007\", \"Zürich\", 1234.5, #date(2020, 6, "
                          "13)}, {\"120\", \"Köln\", -0.25, #date(2021, 1, 2)}}";

QString spelt(const QString& first, const QString& second) {
    return QString(clean).replace("2020-06-13", first).replace("2021-01-02", second);
}

class ProposalTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::TestWorkspace> workspace_;

    Proposal proposalFor(const Choices& choices, Depth depth = Depth::EveryRow) const {
        return propose(choices, depth, {workspace_->path(), "en-US"});
    }

    Proposal proposalOf(const QByteArray& content, Choices choices = {.path = "a.csv"}) const {
        workspace_->write(choices.path, content);
        return proposalFor(choices);
    }

    /// The names and then the rows that the proposed M gives.
    QString rowsOf(const Proposal& proposal) const {
        const QString m =
            "let T = " + letText(recipeOf(proposal.import)) + " in {Table.ColumnNames(T)} & Table.ToRows(T)";
        const QString folded = test::evaluate(m, m::Folding::Always, workspace_->path());
        return folded == test::evaluate(m, m::Folding::Never, workspace_->path()) ? folded
                                                                                  : "Row by row it is not " + folded;
    }

    static QString said(const Proposal& proposal, Severity severity, Setting setting) {
        const auto found = std::ranges::find_if(proposal.findings, [&](const Finding& finding) {
            return finding.severity == severity && finding.setting == setting;
        });
        return found == proposal.findings.end() ? QString() : found->text + " > " + found->alternative;
    }

private slots:
    void init() { workspace_ = std::make_unique<test::TestWorkspace>(); }

    void aSavedFileGivesTheCleanTable_data() {
        QTest::addColumn<QByteArray>("content");
        const auto add = [](const char* name, const QString& content) { QTest::newRow(name) << content.toUtf8(); };
        const auto with = [](const char* before, const char* after) { return QString(clean).replace(before, after); };
        add("clean", clean);
        add("semicolons", with(",", ";"));
        add("tabs", with(",", "\t"));
        add("pipes", with(",", "|"));
        add("spaces after commas", with(",", ", "));
        add("spaces after most commas", with(",", ", ").replace(", K", ",K"));
        add("group names above", "Who,,What,When\n" + clean);
        add("Excel's separator line", "sep=;\n" + with(",", ";"));
        add("decimal commas", with(",", ";").replace('.', ','));
        add("German",
            spelt("13.06.2020", "02.01.2021").replace(',', ';').replace("1234.5", "1.234,5").replace("0.25", "0,25"));
        add("grouped digits", with("1234.5", "\"1,234.50\""));
        add("accountant's minus", with("-0.25", "(0.25)"));
        add("Windows line ends", with("\n", "\r\n"));
        add("old Mac line ends", with("\n", "\r"));
        add("no last line end", clean.chopped(1));
        add("blank lines", with("\n", "\n\n"));
        add("rows of commas", clean + ",,,\n,,,\n");
        add("a comma after each row", with("\n", ",\n"));
        add("padded names", with("Town", " Town "));
        add("a title", "Sales, by town\nExported by Ann\n\n" + clean);
        add("a padded title", "Sales,,,\n,,,\n" + clean);
        add("a title with quotes", "\"Sales\" by town\n\n" + clean);
        add("the header again", QString(clean).replace("120,", "Code,Town,Amount,Day\n120,"));
        add("month first", spelt("6/13/2020", "1/2/2021"));
        add("day first", spelt("13/06/2020", "02/01/2021"));
        add("named months", spelt("13 Jun 2020", "\"January 2, 2021\""));
        QTest::newRow("byte order mark") << text::encode(clean, 65001, true);
        QTest::newRow("UTF-16") << text::encode(with(",", "\t"), 1200, true);
        QTest::newRow("UTF-16, big-endian") << text::encode(clean, 1201, true);
    }

    void aSavedFileGivesTheCleanTable() {
        QFETCH(QByteArray, content);
        const Proposal proposal = proposalOf(content);
        QCOMPARE(rowsOf(proposal), cleanRows);
        QVERIFY2(!proposal.has(Severity::Problem) && !proposal.has(Severity::Doubt),
                 qPrintable(proposal.findings[0].text));
        QCOMPARE(proposal.checkedRows, 2);
    }

    void aTypeChangesNoValue_data() {
        QTest::addColumn<QString>("values");
        QTest::addColumn<QString>("type");
        const std::vector<std::pair<const char*, const char*>> cases = {
            {"1|-2|", "Int64.Type"},
            {"1|2.5", "number"},
            {"1|01", "text"},
            {"1|1234567890123456789", "text"},
            {"1|12E3", "text"},
            {"1|1.5e3", "number"},
            {"+4915112345678", "text"},
            {"1,2,3|4", "text"},
            {"1|n/a", "text"},
            {"1.5|0.12345678901234567891", "text"},
            {"$1.50|$2", "Currency.Type"},
            {"5%|7.5%", "Percentage.Type"},
            {"true|FALSE", "logical"},
            {"1/2|3/4", "text"},
            {"1.2.10|1.3.11", "text"},
            {"2020-01-31|2020-02-30", "text"},
            {"01:30|23:59:01", "time"},
            {"2020-01-31|2020-01-31 08:00", "datetime"},
            {"06/13/2020 01:30 +00:00", "datetimezone"},
            {"2020-01-31 08:00|2020-01-31T08:00:00Z", "text"}};
        for (const auto& [values, type] : cases) {
            QTest::newRow(values) << values << type;
        }
    }

    void aTypeChangesNoValue() {
        QFETCH(QString, values);
        QFETCH(QString, type);
        const Proposal proposal = proposalOf("k,v\nx,\"" + values.replace("|", "\"\nx,\"").toUtf8() + "\"\n");
        QCOMPARE(proposal.import.types.at(1).type, type);
    }

    void theWholeFileOverrulesTheSample() {
        workspace_->write("a.csv",
                          "a,b,c\n" + QByteArray("1,2,01/02/2020\n").repeated(200'000) + "1.5,007,13/02/2020\n");
        const Proposal sampled = proposalFor({"a.csv"}, Depth::Sample);
        QVERIFY((sampled.import.types == std::vector<sources::ColumnType>{{"a", "Int64.Type", true},
                                                                          {"b", "Int64.Type", true},
                                                                          {"c", "date", true}}));
        QVERIFY(!sampled.checkedRows && sampled.has(Severity::Doubt));
        const Proposal whole = proposalFor({"a.csv"});
        QVERIFY((whole.import.types ==
                 std::vector<sources::ColumnType>{{"a", "number", true}, {"b", "text", true}, {"c", "date", true}}));
        QCOMPARE(whole.import.culture, "en-GB");
        QCOMPARE(whole.checkedRows, 200'001);
        QVERIFY(said(whole, Severity::Note, Setting::Type).contains("\"007\" in row 200,001"));
        QVERIFY(!whole.has(Severity::Doubt));
    }

    void laterDatesShowWhereTheYearIs() {
        const Proposal proposal = proposalOf("d\n" + QByteArray("24/03/05\n").repeated(2000) + "24/03/18\n");
        QCOMPARE(proposal.import.culture, "ja-JP");
    }

    void theCheckCanBeStopped() {
        workspace_->write("a.csv", "a\n" + QByteArray("1\n").repeated(100'000));
        std::stop_source stop;
        const Context context{workspace_->path(), "en-US", stop.get_token(), [&](double) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, propose({"a.csv"}, Depth::EveryRow, context));
    }

    void aQuotedLineBreakIsOneRow() {
        QCOMPARE(rowsOf(proposalOf("a,b\n\"x;\ny;\",1\n")), "{{\"a\", \"b\"}, {\"x;#(lf)y;\", 1}}");
    }

    void aStrayQuoteIsSaid() {
        const Proposal open = proposalOf("a,b\nx,y\nx,\"5 disk\nx,z\n");
        QVERIFY(said(open, Severity::Doubt, Setting::Quotes).startsWith("Line 3 of a.csv"));
        QCOMPARE(rowsOf(open), R"({{"a", "b"}, {"x", "y"}, {"x", """5 disk"}, {"x", "z"}})");
        const Proposal paired = proposalOf("a,b,c\nx,y,1\nx,\"5 disk,2\nx,y,3\nx,7\",4\n");
        QVERIFY(said(paired, Severity::Doubt, Setting::Quotes).contains("in row 2 seems to hold further rows"));
    }

    void quotesInNoOneStyleAreAskedAbout() {
        const Proposal mixed = proposalOf("a,b\n\"x, y\",1\n\"Blue\" is,2\n");
        QVERIFY(said(mixed, Severity::Problem, Setting::Quotes).startsWith("Line 3 of a.csv"));
        const Proposal chosen = proposalFor({.path = "a.csv", .quotes = sources::Quotes::Doubled});
        QCOMPARE(rowsOf(chosen), R"({{"a", "b"}, {"x, y", 1}, {"Blue is", 2}})");
        QVERIFY(chosen.has(Severity::Doubt));
    }

    void aReopenedQueryWidensWhatNoLongerFits() {
        const Proposal first = proposalOf("a,b\n1,2\n", {.path = "a.csv", .types = {{"b", "text"}}});
        workspace_->write("a.csv", "a,b\n1.75,2\n");
        QCOMPARE(rowsOf(proposalFor(choicesOf(first.import))), R"({{"a", "b"}, {1.75, "2"}})");
    }

    void dayNumbersAreSaid() {
        QVERIFY(said(proposalOf("Order date,n\n45306,1\n"), Severity::Note, Setting::None).contains("day numbers"));
        QVERIFY(proposalOf("Price,Days\n45306,1\n").findings.empty());
    }

    void aColumnAddedLaterIsNotLost() {
        const Proposal proposal = proposalOf("a,b\nx,1\n");
        workspace_->write("a.csv", "a,b,c\nx,1,new\n");
        QCOMPARE(rowsOf(proposal), R"({{"a", "b", "c"}, {"x", 1, "new"}})");
    }

    void dataInTheFirstRowIsNoHeader() {
        QCOMPARE(rowsOf(proposalOf("x,1\ny,2\n")), R"({{"Column1", "Column2"}, {"x", 1}, {"y", 2}})");
        QCOMPARE(rowsOf(proposalOf("Town,2023,2024\nx,1,2\n")), R"({{"Town", "2023", "2024"}, {"x", 1, 2}})");
    }

    void dayAgainstMonthIsSaid() {
        QCOMPARE(said(proposalOf("a,d\nx,01/02/2024\n"), Severity::Doubt, Setting::Culture),
                 "In \"d\", \"01/02/2024\" in row 1 is read as 2 January 2024 (en-US), but could be 1 February 2024 "
                 "(en-GB). > en-GB");
        const Proposal settled = proposalFor({.path = "a.csv", .culture = "en-GB"});
        QVERIFY(settled.findings.empty());
        QCOMPARE(rowsOf(settled), R"({{"a", "d"}, {"x", #date(2024, 2, 1)}})");
    }

    void anUnmarkedEncodingIsAskedFor() {
        QVERIFY(said(proposalOf(clean.toLatin1()), Severity::Problem, Setting::Encoding).endsWith("> 1252"));
        QCOMPARE(rowsOf(proposalFor({.path = "a.csv", .encoding = 1252})), cleanRows);
        const Proposal late = proposalOf("a\n" + QByteArray("text\n").repeated(100'000) + "\xE9t\xE9\n");
        QVERIFY(late.has(Severity::Problem));
    }

    void aChosenTypeThatDoesNotFitIsSaid() {
        const Proposal proposal = proposalOf(clean.toUtf8(), {.path = "a.csv", .types = {{"Amount", "Int64.Type"}}});
        QVERIFY(said(proposal, Severity::Doubt, Setting::Type).contains("\"1234.5\" in row 1"));
        QVERIFY(rowsOf(proposal).contains("\"Zürich\", 1234, "));
    }

    void combinesTheFilesOfAFolder() {
        workspace_->write("in/0.csv", "");
        workspace_->write("in/1.csv", "Report\n\nk;v\na;1\n");
        workspace_->write("in/sub/2.CSV", "Report\n\nv;k;extra\n2.5;b;x\n");
        workspace_->write("in/.hidden.csv", "junk");
        workspace_->write("in/notes.md", "junk");
        const Proposal proposal = proposalFor({"in"});
        QCOMPARE(rowsOf(proposal),
                 R"({{"Source.Name", "k", "v", "extra"}, {"1.csv", "a", 1, null}, {"2.CSV", "b", 2.5, "x"}})");
        QVERIFY(said(proposal, Severity::Doubt, Setting::None).contains("2.CSV adds \"extra\""));
        QCOMPARE(proposal.extensions, (QStringList{".csv", ".md"}));
    }

    void findsTheRecordsInJson() {
        const Proposal proposal =
            proposalOf(R"({"tags": [1], "data": {"rows": [{"a": "007"}, {"a": "1", "d": "2020-06-13"}]}})", {"a.json"});
        QCOMPARE(rowsOf(proposal), R"({{"a", "d"}, {"007", null}, {"1", #date(2020, 6, 13)}})");
        QCOMPARE(rowsOf(proposalFor({.path = "a.json", .part = sources::Part{.path = {"tags"}}})),
                 R"({{"Value"}, {1}})");
        QCOMPARE(rowsOf(proposalOf("{\"a\": 1}\r\n\r\n{\"a\": 2.5}\r\n", {"a.json"})), R"({{"a"}, {1}, {2.5}})");
    }

    void aSheetGivesTheCleanTable() {
        const QString sales = test::sheetData({{"Sales"},
                                               {},
                                               {"Code", "Town", "Amount", "Day"},
                                               {"007", "Zürich", "1234.5", "@43995"},
                                               {},
                                               {"120", "Köln", "-0.25", "@44198"}});
        test::TestWorkbook{{{"Hidden", test::sheetData({{"x"}}), "state='hidden'"}, {"Sales", sales}}}.write(
            workspace_->path("a.xlsx"));
        QCOMPARE(rowsOf(proposalFor({"a.xlsx"})), cleanRows);
        QVERIFY(test::failureOf([&] {
                    proposalFor({.path = "a.xlsx", .part = sources::Part{.path = {"Sale"}}});
                }).contains(R"(It has "Sales", "Hidden")"));
    }

    void theBlankCellsThatASheetClaimsNeverLoad() {
        const auto claim = [&](const QString& area) {
            const QString cells = test::sheetData({{}, {"k", "n"}, {"x", "1"}});
            test::TestWorkbook{{{"S", "<dimension ref='" + area + "'/>" + cells}}}.write(workspace_->path("a.xlsx"));
        };
        const QString rows = "{{\"k\", \"n\"}, {\"x\", 1}}";
        claim("A2:B3");
        const Proposal proposal = proposalFor({"a.xlsx"});
        for (const char* area : {"A1:D9", "A1:XFD1048576"}) {
            claim(area);
            QCOMPARE(rowsOf(proposal), rows);
            QCOMPARE(rowsOf(proposalFor({"a.xlsx"})), rows);
        }
        claim("A1:D9");
        const Proposal declared = proposalFor({.path = "a.xlsx", .infersDimensions = false});
        QCOMPARE(declared.import.headerRow, 2);
        QCOMPARE(rowsOf(proposalFor(choicesOf(declared.import))), rows);
    }

    void anErrorCellIsSaid() {
        const QString cells = test::sheetData({{"n"}, {"1"}, {"2"}}).replace("s='0'><v>2", "t='e'><v>#N/A");
        test::TestWorkbook{{{"S", cells}}}.write(workspace_->path("a.xlsx"));
        const Proposal proposal = proposalFor({"a.xlsx"});
        QVERIFY(said(proposal, Severity::Doubt, Setting::None).contains("#N/A'.\" in row 2"));
        QCOMPARE(proposal.import.types.at(0).type, "Int64.Type");
    }

    void saysWhatCannotBeRead() {
        QVERIFY(test::failureOf([&] { proposalFor({"none.csv"}); }).contains("none.csv"));
        QVERIFY(test::failureOf([&] { proposalOf(""); }).contains("a.csv is empty"));
        QVERIFY(test::failureOf([&] { proposalOf("{\"a\": ", {"a.json"}); }).contains("JSON"));
        QVERIFY(test::failureOf([&] { proposalFor({"Lake.Lakehouse"}); }).contains("'Lake.Lakehouse' has no files"));
    }
};

const bool registered = test::registerSuite<ProposalTest>();

} // namespace
} // namespace millrace::infer

#include "proposal_test.moc"
