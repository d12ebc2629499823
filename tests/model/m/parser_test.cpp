#include "model/m/parser.h"
#include "model/m/printer.h"
#include "tests/model/m/tree_dump.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {
namespace {

using namespace syntax;

ExpressionPtr tree(const QString& text) {
    return std::get<ExpressionPtr>(parse(text)->root);
}

void row(const char* text, const char* expected) {
    QTest::newRow(text) << QString(text) << QString(expected);
}

void literalRows() {
    row("{null, true, ..., #!\"x y\"}", "(list<|||> null true ... verbatim'x y')");
    row("{0xff, 0X1F, 007, 1.5, .5, 1e3, 2.5E-1}", "(list<||||||> 255 31 7 1.5d 0.5d 1000d 0.25d)");
    row("9007199254740993", "9007199254740993");
    row("9223372036854775808", "9.2233720368547758e+18d");
    row("0x10000000000000000", "1.8446744073709552e+19d");
    row("{1e999, 1e-999, #infinity, #nan}", "(list<|||> infd 0d infd nand)");
    row("\"a\"\"b#(cr,lf)#(tab)#(#)(#x\"", "'a\"b\r\n\t#(#x'");
    row("\"#(00e9)#(0001F600)#(D83D)#(DE00)\"", "'é😀😀'");
    row("\"// no /* comment\"", "'// no /* comment'");
}

void nameRows() {
    row("#\"a b\" & größe & 名前 & _x.y1", "(& (& (& a b größe) 名前) _x.y1)");
    row("@f(Section1!#\"a b\", #shared)", "(call @f Section1!a b $#shared)");
    row("[Unit price = 1, if = 2, 1st = 3, #\"a+b\" = 4]", "(record<Unit price|if|1st|a+b> 1 2 3 4)");
    row("x[ Column1.1 ][2024][a  b]", "(field<a  b> (field<2024> (field<Column1.1> x)))");
    row("[/* c */ a /* d */]", "field<a>");
    row("let optional = 1, catch = 2, nullable = 3 in catch", "(let<optional|catch|nullable> 1 2 3 catch)");
}

void operatorRows() {
    row("1 - 2 - 3 & 4", "(& (- (- 1 2) 3) 4)");
    row("8 / 4 / 2 * 3", "(* (/ (/ 8 4) 2) 3)");
    row("a ?? b or c and d = e < f + g * h meta i", "(?? a (or b (and c (= d (< e (+ f (* g (meta h i))))))))");
    row("a meta b * c + d < e = f and g or h ?? i", "(?? (or (and (= (< (+ (* (meta a b) c) d) e) f) g) h) i)");
    row("not a = -b[c]", "(= (not a) (- (field<c> b)))");
    row("-1 meta []", "(meta (- 1) record<>)");
    row("a = b as logical is nullable type and c", "(and (is:type? (as:logical (= a b))) c)");
    row("x ?? error \"no\"", "(?? x (error 'no'))");
    row("1 + if a then 2 else 3 + 4", "(+ 1 (if a 2 (+ 3 4)))");
}

void structureRows() {
    row("{1..3, a..b, {}, 1.. ...}", "(list<..|..||..> 1 3 a b list<> 1 ...)");
    row("t{0}?[a]? ?? t{[k = 1]}", "(?? (field<a>? (item? t 0)) (item t (record<k> 1)))");
    row("[a]??1", "(?? field<a> 1)");
    row("r[[a], [b c]]? & [[d]]", "(& (project<a|b c>? r) project<d>)");
    row("f()(1, 2)", "(call (call f) 1 2)");
    row("each [a] + _", "(each<_> (+ field<a> _))");
    row("(a, b as text, optional c as nullable date) as any => a", "(fn<a|b:text|c?:date?>:any a)");
    row("() => (optional) => (optional optional) => 1", "(fn<> (fn<optional> (fn<optional?> 1)))");
    row("(a as number) as number", "(as:number (group (as:number a)))");
    row("(a as number) as nullable number => a", "(fn<a:number>:number? a)");
    row("try try a otherwise b", "(try (try a b))");
    row("try a catch (e) => try e catch () => 1", "(try-catch a (fn<e> (try-catch e (fn<> 1))))");
}

void typeRows() {
    row("{type null, type type, type table, type function}",
        "(list<|||> (type :null) (type :type) (type :table) (type :function))");
    row("type nullable {{text}}", "(type (:nullable (:list (:list :text))))");
    row("type [a, optional b c = Int64.Type, optional, optional #\"d\" = any, ...]",
        "(type (:record<a|b c?=|optional|d?=>... Int64.Type :any))");
    row("type [...]", "(type :record<>...)");
    row("type [#\"optional a\" = #\"text\", b = (text)]", "(type (:record<optional a=|b=> text (group text)))");
    row("type table [a = f(1)]", "(type (:table (:record<a=> (call f 1))))");
    row("type table row meta []", "(meta (type (:table row)) record<>)");
    row("try type table catch () => 1", "(try-catch (type :table) (fn<> 1))");
    row("type function (a as {text}, optional b as T) as nullable any",
        "(type (:function<a=|b?=> (:list :text) T (:nullable :any)))");
}

class ParserTest : public QObject {
    Q_OBJECT

private slots:
    void buildsTheTree_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expected");
        literalRows();
        nameRows();
        operatorRows();
        structureRows();
        typeRows();
    }

    void buildsTheTree() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        QCOMPARE(dump(*tree(text)), expected);
        QCOMPARE(dump(*tree(print(*tree(text)))), expected);
    }

    void readsASectionWithAttributes() {
        const DocumentPtr document = parse("[V = {1, [x = null]}] section S; a = 1; [B = true] shared #\"b c\" = a;");
        const Section& section = *document->section();
        QCOMPARE(section.name.text, "S");
        QCOMPARE(dump(*section.attributes), "(record<V> (list<|> 1 (record<x> null)))");
        QCOMPARE(section.members.size(), 2);
        QVERIFY(!section.members[0].shared && !section.members[0].attributes);
        QVERIFY(section.members[1].shared);
        QCOMPARE(section.members[1].name.text, "b c");
        QCOMPARE(document->textOf(section.members[1].span), "[B = true] shared #\"b c\" = a;");
    }

    void keepsSpansAndComments() {
        const DocumentPtr document = parse("// one\r\nf( /* two */ (a) [b c] , 2 + 3 ) // three");
        const Expression& call = *std::get<ExpressionPtr>(document->root);
        QStringList texts{document->textOf(call.span)};
        for (const ExpressionPtr& child : syntax::children(call)) {
            texts << document->textOf(child->span);
        }
        for (const Span comment : document->comments) {
            texts << document->textOf(comment);
        }
        QCOMPARE(texts, QStringList({"f( /* two */ (a) [b c] , 2 + 3 )", "f", "(a) [b c]", "2 + 3", "// one",
                                     "/* two */", "// three"}));
    }

    void locatesAnOffset() {
        const QString text = "section S;\r\nQ = let\r\n  A = 1,\n  B = let C = here in C\rin result;";
        const DocumentPtr document = parse(text, "f.pq");
        const auto at = [&](const char* word) { return document->locate(int(text.indexOf(word))).toString(); };
        QCOMPARE(at("here"), "f.pq:4:15, query \"Q\", step \"B\"");
        QCOMPARE(at("result"), "f.pq:5:4, query \"Q\"");
        QCOMPARE(at("section"), "f.pq:1:1");
        QCOMPARE(parse("let A = 1 in A")->locate(8).toString(), "line 1, column 9, step \"A\"");
    }

    void readsAFiveMegabyteTable() {
        const QString line = "{12345, \"some text\", 3.25, #date(2024, 1, 31), null},\n";
        const qsizetype rows = 5'000'000 / line.size();
        const QString text = "#table(5, {" + line.repeated(rows) + "{}})";
        const ExpressionPtr table = tree(text);
        QCOMPARE(std::ssize(table->as<Invoke>()->arguments[1]->as<List>()->items), rows + 1);
    }
};

const bool registered = registerSuite<ParserTest>();

} // namespace
} // namespace millrace::test

#include "parser_test.moc"
