#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QRandomGenerator>
#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class CsvTest : public QObject {
    Q_OBJECT

private slots:
    void splits_data();
    void splits();
    void convertsAsMDoes_data();
    void convertsAsMDoes();
    void followsTheCultureOfTheStep();
    void skipCountsBlankLines();
    void aRowWiderThanTheFirstBlockIsAnError();
    void aFaultNamesItsRow_data();
    void aFaultNamesItsRow();
    void theRowsBeforeAFaultAreGiven();
    void aFaultFailsALoadAndKeepsItsRows();
    void noReaderTakesInvalidBytesForText();
    void charactersMayStraddleThePiecesThatAreRead();
    void keepsEveryRowAcrossBlocks();
    void combinesTheFilesOfAFolder();
};

namespace {

/// Both paths must give `expected`. The file is `File` in the M.
void check(const QByteArray& content, const QString& m, const QString& expected) {
    const TestWorkspace workspace;
    workspace.write("a [1]*.csv", content);
    for (const m::Folding folding : {m::Folding::Never, m::Folding::Always}) {
        const QString actual = evaluate(R"(let File = File.Contents("a [1]*.csv") in )" + m, folding, workspace.path());
        QCOMPARE(expected.startsWith('!') ? actual.left(expected.size()) : actual, expected);
    }
}

} // namespace

void CsvTest::splits_data() {
    QTest::addColumn<QByteArray>("content");
    QTest::addColumn<QString>("options");
    QTest::addColumn<QString>("rows");
    const auto row = [](const char* name, const QByteArray& content, const char* options, const char* rows) {
        QTest::newRow(name) << content << options << rows;
    };
    row("empty", "", "", "{}");
    row("every line end", "a,b\r\nc,d\ne,f\rg,h", "", R"({{"a", "b"}, {"c", "d"}, {"e", "f"}, {"g", "h"}})");
    row("blank lines stay", "a,b\n\nc,d\n", "", R"({{"a", "b"}, {"", ""}, {"c", "d"}})");
    row("doubled quotes", "\"a\"\"b\",\"\"\n", "", R"({{"a""b", ""}})");
    row("text after a quote", "\"ab\"cd,e\"f\"\n", "", R"({{"abcd", "e""f"""}})");
    row("quotes anywhere", "a\"b,c\"d,e\n", "CsvStyle = CsvStyle.QuoteAlways", R"({{"ab,cd", "e"}})");
    row("quoted line break", "\"a\r\nb\",c\n", "QuoteStyle = QuoteStyle.Csv", R"({{"a#(cr)#(lf)b", "c"}})");
    row("no quote style still honours delimiters", "\"a,b\",c\n", "QuoteStyle = QuoteStyle.None", R"({{"a,b", "c"}})");
    row("no quote style ends the row", "\"a\nb\",c\n", "QuoteStyle = QuoteStyle.None", R"({{"a", ""}, {"b""", "c"}})");
    row("space after a quoted line break", "\"a\nb\" ,c\n", "", R"({{"a#(lf)b ", "c"}})");
    row("columns drop and pad", "a,b,c\nd\n", "Columns = 2", R"({{"a", "b"}, {"d", ""}})");
    row("a title above the header", "Sales\na,b\n", "", R"({{"Sales", ""}, {"a", "b"}})");
    row("long delimiter", "a||b|c||\"d||\"\n", R"(Delimiter = "||")", R"({{"a", "b|c", "d||"}})");
    row("white space", "a  b\tc\n", R"(Delimiter = "")", R"({{"a", "b", "c"}})");
    row("byte order mark", "\xEF\xBB\xBF\"a\",b", "", R"({{"a", "b"}})");
    row("Windows-1252", "\x80,caf\xE9", "Encoding = 1252", R"({{"€", "café"}})");
    row("UTF-16",
        QByteArray("\xFF\xFE"
                   "a\0,\0\xE9\0\n\0",
                   10),
        "Encoding = 1200", R"({{"a", "é"}})");
    row("a true replacement character", "\xEF\xBF\xBD", "", "{{\"\uFFFD\"}}");
    row("every length", "123456789012,1234567890123,12345,1234\n", "",
        R"({{"123456789012", "1234567890123", "12345", "1234"}})");
}

void CsvTest::splits() {
    QFETCH(QByteArray, content);
    QFETCH(QString, options);
    QFETCH(QString, rows);
    check(content, "Table.ToRows(Csv.Document(File, [" + options + "]))", rows);
}

void CsvTest::convertsAsMDoes_data() {
    QTest::addColumn<QString>("field");
    QTest::addColumn<QString>("type");
    QTest::addColumn<QString>("value");
    const QString error = R"("error")";
    const std::vector<std::array<QString, 3>> cases = {
        {"3,423.10", "type number", "3423.1"},
        {"(100)", "type number", "-100"},
        {"", "type number", "null"},
        {"", "type text", R"("")"},
        {"2.5", "Int64.Type", "2"},
        {"3.5", "Int64.Type", "4"},
        {"9007199254740993", "Int64.Type", "9007199254740993"},
        {"9223372036854775808", "Int64.Type", error},
        {"300", "Int8.Type", error},
        {"1.00005", "Currency.Type", "1"},
        {"12%", "Percentage.Type", "0.12"},
        {"0x1F", "Int64.Type", error},
        {"1_000", "type number", error},
        {"epoch", "type date", error},
        {"2024-01-01 junk", "type date", error},
        {"6/13/2020", "type date", "#date(2020, 6, 13)"},
        {"2020-06-13 01:30:15.5", "type datetime", "#datetime(2020, 6, 13, 1, 30, 15.5)"},
        {"06/13/2020 01:30 +02:00", "type datetimezone", "#datetimezone(2020, 6, 13, 1, 30, 0, 2, 0)"},
        {"1:30 PM", "type time", "#time(13, 30, 0)"},
        {"1.02:03:04", "type duration", "#duration(1, 2, 3, 4)"},
        {"TRUE", "type logical", "true"},
    };
    for (const auto& [field, type, value] : cases) {
        QTest::newRow(qPrintable(field + " as " + type)) << field << type << value;
    }
}

void CsvTest::convertsAsMDoes() {
    QFETCH(QString, field);
    QFETCH(QString, type);
    QFETCH(QString, value);
    check('"' + field.toUtf8() + "\"\n",
          R"(try Table.TransformColumnTypes(Csv.Document(File), {"Column1", )" + type +
              R"(}){0}[Column1] otherwise "error")",
          value);
}

void CsvTest::followsTheCultureOfTheStep() {
    check("1.234,5;13.06.2020\n",
          R"(Table.TransformColumnTypes(Csv.Document(File, [Delimiter = ";"]),
            {{"Column1", type number}, {"Column2", type date}}, "de-DE"){0})",
          "[Column1 = 1234.5, Column2 = #date(2020, 6, 13)]");
}

void CsvTest::skipCountsBlankLines() {
    check("Title\n\na,a,b,b\n1,2,3,4\n", "Table.PromoteHeaders(Table.Skip(Csv.Document(File), 2)){0}",
          R"([a = "1", a_1 = "2", b = "3", b_2 = "4"])");
}

void CsvTest::aRowWiderThanTheFirstBlockIsAnError() {
    check(QByteArray("a,b\n").repeated(200'000) + "a,b,c\n", "Table.RowCount(Csv.Document(File))",
          "!DataFormat.Error: There were more columns in the result than expected");
}

void CsvTest::aFaultNamesItsRow_data() {
    QTest::addColumn<QByteArray>("content");
    QTest::addColumn<QString>("options");
    QTest::addColumn<QString>("place");
    QTest::addColumn<QString>("cause");
    const auto row = [](const char* name, const QByteArray& content, const char* options, const char* place,
                        const char* cause) { QTest::newRow(name) << content << options << place << cause; };
    const QByteArray many = QByteArray("1,abc\n").repeated(200'000);
    const char* open = "a quote that is never closed";
    row("open quote", "k,v\n1,\"a\n2,b\n3,c\n", "", "Row 2 of", open);
    row("open quote in the header", "k,\"v\n1,a\n", "", "Row 1 of", open);
    row("file cut short", "k,v\n1,\"a", "", "Row 2 of", open);
    row("closed by a later row", "k,v\n1,\"a\n2,\"b\"\n3,\"c\"\n", "", "Row 2 of", open);
    row("closed by the next field", "k,v\n\"1,\"a\"\n", "", "Row 2 of", open);
    row("open quote anywhere", "k,v\n1,5\" nail\n2,b\n", "CsvStyle = CsvStyle.QuoteAlways", "Row 2 of", open);
    row("late open quote", "k,\"v\nw\"\n" + many + "2,\"b\n" + many, "", "Row 200002 (line 200003) of", open);
    row("late Latin-1", many + "2,M\xFCller\n" + many + "3,M\xF6ller\n", "Encoding = 65001", "Row 200001 of",
        "not valid UTF-8 (Encoding = 65001), at '2,M\uFFFDller'. Set Encoding");
    row("no quote style", "k,v\n1,M\xFCller\n", "QuoteStyle = QuoteStyle.None", "Row 2 of", "not valid UTF-8");
    row("half a character", "k,v\n1,\xC3", "", "Row 2 of", "not valid UTF-8");
    row("ASCII", "k,v\n1,M\xFCller\n", "Encoding = 20127", "Row 2 of", "not valid US-ASCII (Encoding = 20127)");
    row("Shift JIS", "k,v\n1,\x82\xA0\n2,\x82 \n", "Encoding = 932", "Row 3 of", "(Encoding = 932)");
    row("lone surrogate", QByteArray("\xFF\xFEk\0\n\0\0\xD8x\0\n\0", 12), "", "Row 2 of", "not valid UTF-16LE");
    row("odd length", QByteArray("k\0\n\0x", 5), "Encoding = 1200", "Row 2 of", "not valid UTF-16LE");
    row("wide row", many + "1,2,3\n", "", "Row 200001 of", "has 3, not 2");
}

void CsvTest::aFaultNamesItsRow() {
    QFETCH(QByteArray, content);
    QFETCH(QString, options);
    QFETCH(QString, place);
    QFETCH(QString, cause);
    const TestWorkspace workspace;
    workspace.write("a.csv", content);
    for (const m::Folding folding : {m::Folding::Never, m::Folding::Always}) {
        const QString said =
            evaluate(R"(Table.RowCount(Table.Skip(Csv.Document(File.Contents("a.csv"), [)" + options + "]), 1))",
                     folding, workspace.path());
        QVERIFY2(said.startsWith("!DataFormat.Error") && said.contains(place + " '" + workspace.path("a.csv")) &&
                     said.contains(cause),
                 qPrintable(said));
    }
}

void CsvTest::theRowsBeforeAFaultAreGiven() {
    check("a,b\n1,\"x\n", "Table.ColumnNames(Table.PromoteHeaders(Csv.Document(File)))", R"({"a", "b"})");
}

void CsvTest::aFaultFailsALoadAndKeepsItsRows() {
    const TestWorkspace workspace;
    const QString m = R"(Table.PromoteHeaders(Csv.Document(File.Contents("a.csv"))))";
    for (const QString attributes : {"", R"(, StagingDefinition = [Kind = "FastCopy", Required = true])"}) {
        const auto loaded = [&](const QByteArray& content) {
            workspace.write("a.csv", content);
            const QString query = "[BindToDefaultDestination = true" + attributes + "] shared T = " + m + ';';
            return errorsOf(refresh(workspace.dataflow(query), {}, {}));
        };
        QCOMPARE(loaded("v\nold\n"), "");
        const QByteArray many = QByteArray("abcdefg\n").repeated(100'000);
        QVERIFY(loaded(many + "M\xFCller\n").contains("Row 100001 of"));
        QVERIFY(loaded(many + "\"a\nb\n").contains("Row 100001 of"));
        QVERIFY(stored(workspace, "T").endsWith(R"({{"old"}}))"));
    }
}

void CsvTest::noReaderTakesInvalidBytesForText() {
    const TestWorkspace workspace;
    const QByteArray many = QByteArray("{\"n\": \"abc\"}\r\n").repeated(30'000);
    workspace.write("a", many + "{\"n\": \"M\xFCller\"}\r\n");
    const auto read = [&](const QString& m) {
        return evaluate(R"(let File = File.Contents("a") in )" + m, m::Folding::Always, workspace.path());
    };
    for (
        const char* m :
        {"List.Count(Lines.FromBinary(File))", "Json.Document(File)", "Text.FromBinary(File)",
         "Xml.Tables(File, null, 65001)", R"(Html.Table(File, {{"a", "p"}}))",
         R"(List.Count(List.Transform(List.Select(Lines.FromBinary(File), each Text.Trim(_) <> ""), Json.Document)))"}) {
        QVERIFY2(read(m).contains("Line 30001 of '" + workspace.path("a") + "' is not valid UTF-8"), m);
    }
    QCOMPARE(read("Json.Document(Lines.FromBinary(File){29999})[n]"), R"("abc")");
    QCOMPARE(read("Json.Document(List.Last(Lines.FromBinary(File, null, null, 1252)))[n]"), R"("Müller")");
    QCOMPARE(read("Text.FromBinary(#binary({97, 252}))"), "\"a\uFFFD\"");
}

void CsvTest::charactersMayStraddleThePiecesThatAreRead() {
    for (const QString encoding : {"65001", "1200", "54936"}) {
        const QString m = "let Page = " + encoding + R"m(,
            Bytes = Text.ToBinary(Text.Repeat("é😀漢x#(cr,lf)", 100000), Page),
            Lines = Lines.FromBinary(Bytes, null, null, Page),
            Rows = Csv.Document(Bytes, [Encoding = Page])[Column1]
        in {List.Count(Lines), List.Count(Rows)} & List.Distinct(Lines & Rows))m";
        check("", m, R"({100000, 100000, "é😀漢x"})");
    }
}

/// Blocks are cut by one scan and split by another, and both must agree on where the quotes are.
void CsvTest::keepsEveryRowAcrossBlocks() {
    QRandomGenerator random(7);
    const QByteArrayList awkward = {
        "\"x\ny\"", "\"\r\n\"", "\"\"\"\"", "p\"q", "\"a\"b\"c", "\",\"\"\n\"", "\xC3\xA9\xF0\x9F\x98\x80", ""};
    constexpr int rows = 90'000;
    QByteArray content;
    for (int row = 0; row < rows; ++row) {
        const auto any = [&] { return awkward[random.bounded(int(awkward.size()))]; };
        content += any() + ',' + QByteArray::number(row) + ',' + any() + (row % 2 == 0 ? "\r\n" : "\n");
    }
    check(content,
          R"(let
              Typed = Table.TransformColumnTypes(Csv.Document(File), {"Column2", Int64.Type}),
              Sorted = Table.Sort(Table.AddIndexColumn(Typed, "Index"), "Column2"),
              Groups = Table.Group(Typed, {}, {{"Rows", Table.RowCount}, {"Sum", each List.Sum([Column2])}})
          in {Groups{0}, Table.RowCount(Table.SelectRows(Sorted, each [Index] <> [Column2]))})",
          QString("{[Rows = %1, Sum = %2], 0}").arg(rows).arg(qint64(rows) * (rows - 1) / 2));
}

void CsvTest::combinesTheFilesOfAFolder() {
    const TestWorkspace workspace;
    workspace.write("in/a.csv", "x,y\n1,p\n2,q\n");
    workspace.write("in/b.csv", "x,y\n");
    workspace.write("in/deep/c.csv", "y,x\nr,oops\n");
    const QString m = R"(let
        Read = Table.AddColumn(Folder.Files("in"), "Rows", each Table.PromoteHeaders(Csv.Document([Content]))),
        Expanded = Table.ExpandTableColumn(Table.SelectColumns(Read, {"Name", "Rows"}), "Rows", {"x", "y"}),
        Typed = Table.TransformColumnTypes(Expanded, {"x", Int64.Type})
    in Table.ToRows(Table.ReplaceErrorValues(Typed, {"x", -1})))";
    for (const m::Folding folding : {m::Folding::Never, m::Folding::Always}) {
        QCOMPARE(evaluate(m, folding, workspace.path()),
                 R"({{"a.csv", 1, "p"}, {"a.csv", 2, "q"}, {"b.csv", null, null}, {"c.csv", -1, "r"}})");
    }
}

const bool csvRegistered = registerSuite<CsvTest>();

} // namespace millrace::test

#include "csv_test.moc"
