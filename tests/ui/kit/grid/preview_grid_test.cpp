#include "ui/kit/grid/preview_grid.h"

#include "tests/model/dataflow/in_memory.h"
#include "tests/support/suite.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>
#include <QTest>
#include <QtWidgets>

namespace millrace::ui {

// Declared first, because moc loses its way in raw strings.
class PreviewGridTest : public QObject {
    Q_OBJECT

private slots:
    void everyShapeKeepsTheModelSound();
    void eachTypeHasItsOwnIcon();
    void theQualityBarShowsEvenOneErrorInAThousand();
    void aShareIsNeverRoundedToAllOrNothing();
    void columnsAreSelectedInOrderAndFollowARename();
    void aHeadingIsRenamedInPlace();
    void columnsMoveByDraggingAndByKeys();
    void aRightClickAsksForTheMenuOfWhatIsUnderIt();
    void copyingGivesWhatASpreadsheetPastes();
    void aGridThatIsNotFullAsksForMore();
};

namespace {

using Part = ColumnHeader::Part;

constexpr auto abc =
    R"m(#table({"A", "B", "C"}, {{1, "tab#(tab)bed", null}, {2, "a ""quote""", #date(2024, 1, 31)}}))m";

Preview previewOf(const QString& m, int rows = profiledRows) {
    return Previewer().preview(QueryStep{test::inMemory("section S; shared Q = " + m.toUtf8() + ';'), "Q", {}}, rows,
                               {});
}

class Grid : public PreviewGrid {
public:
    explicit Grid(const QString& m) : PreviewGrid("Preview") {
        new QAbstractItemModelTester(model(), this);
        setEditing(Editing::All);
        setShowsDistribution(true);
        resize(800, 400);
        setPreview(previewOf(m));
        show();
        activateWindow();
        if (!QTest::qWaitForWindowActive(this, 20'000)) {
            throw Failure("The grid never became active.");
        }
    }

    QPoint nameAt(int column) const { return header().area(column, Part::Name).center(); }

    void clickHeading(int column, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::mouseClick(header().viewport(), Qt::LeftButton, modifiers, nameAt(column));
    }

    void clickCell(int row, int column, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::mouseClick(viewport(), Qt::LeftButton, modifiers, visualRect(model()->index(row, column)).center());
    }

    QString copied() {
        QTest::keyClick(this, Qt::Key_C, Qt::ControlModifier);
        return QApplication::clipboard()->text();
    }
};

} // namespace

void PreviewGridTest::everyShapeKeepsTheModelSound() {
    Grid grid(abc);
    for (const auto& [m, summary] : {std::pair("#table({}, {})", "0 columns, 0 rows"),
                                     {"#table({}, {{}, {}})", "0 columns, 2 rows"},
                                     {"#table({\"A\"}, {})", "1 column, 0 rows"},
                                     {"{1..1001}", "A list of 1,000+ items"},
                                     {"[]", "A record of 0 fields"},
                                     {"[a = error \"x\"]", "A record of 1 field"},
                                     {"each 1", "A single value"}}) {
        grid.setPreview(previewOf(m));
        for (const Qt::Key key : {Qt::Key_End, Qt::Key_Down, Qt::Key_Left}) {
            QTest::keyClick(&grid, key);
        }
        QTest::keyClick(&grid, Qt::Key_A, Qt::ControlModifier);
        grid.copySelection();
        grid.grab();
        QCOMPARE(summaryOf(grid.preview()), summary);
    }
    grid.setPreview(previewOf("{1..9}", 3));
    grid.extend(share(previewOf("{1..9}", 6)));
    QCOMPARE(grid.model()->index(5, 0).data().toString(), "6");
}

void PreviewGridTest::eachTypeHasItsOwnIcon() {
    const Preview preview = previewOf(R"m(#table(type table [a = any, b = text, c = nullable number, d = Int64.Type,
        e = Currency.Type, f = Percentage.Type, g = date, h = time, i = datetime, j = datetimezone, k = duration,
        l = logical, m = binary, n = {text}, o = [x = any], p = table [x = any]], {}))m");
    QSet<QString> icons;
    for (const PreviewColumn& column : preview.columns) {
        icons << typeGlyph(column.type).name;
        QVERIFY2(QFile::exists(":/icons/" + typeGlyph(column.type).name + ".svg"), qPrintable(column.type));
    }
    QCOMPARE(icons.size(), 16);
}

void PreviewGridTest::theQualityBarShowsEvenOneErrorInAThousand() {
    const Grid grid(R"m(Table.FromColumns({{1..1000}, {1..499} & List.Repeat({null}, 500) & {error "x"}}))m");
    const QImage painted = grid.header().viewport()->grab().toImage();
    const auto shareOf = [&](int column, Tone tone) {
        const QRect bar = grid.header().area(column, Part::Quality);
        int count = 0;
        for (int x = bar.left(); x <= bar.right(); ++x) {
            count += painted.pixelColor(x, bar.center().y()) == color(tone) ? 1 : 0;
        }
        return 100 * count / bar.width();
    };
    QCOMPARE(shareOf(0, Tone::Accent), 100);
    QVERIFY(std::abs(shareOf(1, Tone::Faint) - 50) <= 1);
    QVERIFY(shareOf(1, Tone::Danger) >= 1);
    QCOMPARE(grid.model()->headerData(1, Qt::Horizontal, Qt::AccessibleDescriptionRole).toString(),
             "Type: any\n1,000 rows: 499 valid (50%), 500 empty (50%), 1 error (<1%)\n500 distinct, 499 unique");
}

void PreviewGridTest::aShareIsNeverRoundedToAllOrNothing() {
    QCOMPARE(QStringList({shareText(0, 0), shareText(1, 999), shareText(998, 999), shareText(999, 999)}),
             QStringList({"0%", "<1%", ">99%", "100%"}));
}

void PreviewGridTest::columnsAreSelectedInOrderAndFollowARename() {
    Grid grid(abc);
    grid.clickHeading(2);
    grid.clickHeading(0, Qt::ControlModifier);
    QCOMPARE(grid.selectedColumns(), QStringList({"C", "A"}));
    grid.setPreview(previewOf(R"m(#table({"A", "B", "Day"}, {}))m"));
    QCOMPARE(grid.selectedColumns(), QStringList({"Day", "A"}));
    QTest::keyClick(&grid, Qt::Key_Right, Qt::ShiftModifier);
    QCOMPARE(grid.selectedColumns(), QStringList({"A", "B"}));
}

void PreviewGridTest::aHeadingIsRenamedInPlace() {
    Grid grid(abc);
    const QSignalSpy renames(&grid, &PreviewGrid::columnRenamed);
    for (const Qt::Key ending : {Qt::Key_Escape, Qt::Key_Return}) {
        QTest::mouseDClick(grid.header().viewport(), Qt::LeftButton, {}, grid.nameAt(1));
        QTest::keyClicks(QApplication::focusWidget(), "New name");
        QTest::keyClick(QApplication::focusWidget(), ending);
    }
    QCOMPARE(renames.size(), 1);
    QCOMPARE(renames.front(), QVariantList({"B", "New name"}));
    QVERIFY(grid.hasFocus());
}

void PreviewGridTest::columnsMoveByDraggingAndByKeys() {
    Grid grid(abc);
    const QSignalSpy orders(&grid, &PreviewGrid::columnsReordered);
    const QPoint pastTheLast = grid.header().area(2, Part::Button).center();
    QTest::mousePress(grid.header().viewport(), Qt::LeftButton, {}, grid.nameAt(0));
    QTest::mouseMove(grid.header().viewport(), pastTheLast);
    QTest::mouseRelease(grid.header().viewport(), Qt::LeftButton, {}, pastTheLast);
    QTest::keyClick(&grid, Qt::Key_Right, Qt::AltModifier);
    QTest::keyClick(&grid, Qt::Key_Left, Qt::AltModifier); // It is the first already.
    QCOMPARE(orders.size(), 2);
    QCOMPARE(orders[0][0].toStringList(), QStringList({"B", "C", "A"}));
    QCOMPARE(orders[1][0].toStringList(), QStringList({"B", "A", "C"}));
}

void PreviewGridTest::aRightClickAsksForTheMenuOfWhatIsUnderIt() {
    Grid grid(abc);
    QStringList asked;
    connect(&grid, &PreviewGrid::cellMenuRequested,
            [&](int row, int column) { asked << QString("cell %1 %2").arg(row).arg(column); });
    connect(&grid, &PreviewGrid::columnMenuRequested, [&] { asked << "columns " + grid.selectedColumns().join(' '); });
    connect(&grid, &PreviewGrid::tableMenuRequested, [&] { asked << "table"; });
    const auto rightClick = [&](const QWidget* widget, QPoint at) { // Only the window makes a menu event of it.
        QTest::mouseClick(grid.windowHandle(), Qt::RightButton, {}, widget->mapTo(&grid, at));
    };
    rightClick(grid.header().viewport(), grid.nameAt(1));
    grid.clickHeading(0, Qt::ControlModifier);
    rightClick(grid.header().viewport(), grid.nameAt(1));
    rightClick(grid.viewport(), grid.visualRect(grid.model()->index(1, 2)).center());
    rightClick(grid.verticalHeader(), {10, 10});
    rightClick(&grid, {20, 16});
    QCOMPARE(asked, QStringList({"columns B", "columns B A", "cell 1 2", "table", "table"}));
}

void PreviewGridTest::copyingGivesWhatASpreadsheetPastes() {
    Grid grid(abc);
    QCOMPARE(grid.copied(), "A\tB\tC\n1\t\"tab\tbed\"\t\n2\t\"a \"\"quote\"\"\"\t2024-01-31\n");
    grid.clickCell(1, 1);
    QCOMPARE(grid.copied(), "a \"quote\"");
    grid.clickCell(1, 2, Qt::ShiftModifier);
    QCOMPARE(grid.copied(), "\"a \"\"quote\"\"\"\t2024-01-31\n");
    grid.clickHeading(0);
    QCOMPARE(grid.copied(), "A\n1\n2\n");
}

void PreviewGridTest::aGridThatIsNotFullAsksForMore() {
    Grid grid(abc);
    const QSignalSpy asks(&grid, &PreviewGrid::moreWanted);
    grid.setPreview(previewOf("{1..2000}"));
    QCOMPARE(asks.size(), 0);
    grid.setPreview(previewOf("{1..2000}", 3));
    QCOMPARE(asks.size(), 1);
}

const bool registered = test::registerSuite<PreviewGridTest>();

} // namespace millrace::ui

#include "preview_grid_test.moc"
