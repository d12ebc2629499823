#include "model/kql/grammar/grammar.h"
#include "model/kql/parser.h"

#include <QHash>

namespace millrace::kql {
namespace {

QueryError lacking(const QString& name, qsizetype at) {
    return {"Millrace has no operator '" + name + "'.", at};
}

} // namespace

const QStringList& operatorNames() {
    static const QStringList names = {
        "where",          "project",         "extend",    "summarize", "sort",  "top",          "take",
        "count",          "distinct",        "join",      "lookup",    "union", "project-away", "project-keep",
        "project-rename", "project-reorder", "serialize", "getschema", "render"};
    return names;
}

ExpressionPtr Grammar::pipeline() {
    const NestingGuard guard(*this);
    return steps(source());
}

ExpressionPtr Grammar::source() {
    static const QStringList others = {"search", "find", "evaluate", "externaldata", "declare", "alias", "restrict"};
    const Token& first = peek();
    Operator step{first.text};
    if (first.is(u"range") && peek(1 + nameLength(1)).is(u"from")) {
        take();
        step.columns = {{name()}};
        for (const auto* word : {u"from", u"to", u"step"}) {
            expect(word);
            step.arguments.push_back(expression());
        }
    } else if (accept(u"datatable")) {
        step.columns = declarations();
        expect(u"[");
        while (!accept(u"]")) {
            step.arguments.push_back(expression());
            if (!peek().is(u"]")) {
                expect(u",");
            }
        }
    } else if (accept(u"print") || accept(u"union")) {
        fill(step);
    } else if (first.kind == Token::Kind::Word && others.contains(first.text) && at_ == 0 && !peek(1).is(u"|")) {
        throw lacking(first.text, first.begin);
    } else {
        return expression();
    }
    return make(std::move(step), first.begin);
}

ExpressionPtr Grammar::steps(ExpressionPtr input) {
    static const QHash<QString, QString> synonyms = {{"filter", "where"}, {"order", "sort"}, {"limit", "take"}};
    while (accept(u"|")) {
        const qsizetype at = peek().begin;
        if (peek().kind != Token::Kind::Word) {
            fail("an operator, such as where");
        }
        const QString written = joinedWords(u"-");
        Operator step{synonyms.value(written, written), input};
        if (!operatorNames().contains(step.name)) {
            throw lacking(written, at);
        }
        fill(step);
        input = make(std::move(step), at);
    }
    return input;
}

void Grammar::fill(Operator& step) {
    const QString& op = step.name;
    const auto items = [this] { return separated([this] { return item(); }); };
    if (op == "where" || op == "take") {
        step.arguments = {expression()};
    } else if (op == "sort" || op == "top") {
        step.arguments = op == "top" ? std::vector{expression()} : std::vector<ExpressionPtr>();
        expect(u"by");
        step.keys = separated([this] { return orderedItem(); });
    } else if (op == "summarize") {
        options(step, {});
        step.items = peek().is(u"by") ? std::vector<Item>() : items();
        step.keys = accept(u"by") ? items() : std::vector<Item>();
    } else if (op == "join" || op == "lookup") {
        options(step, {"kind"});
        step.arguments = {primary()};
        expect(u"on");
        step.keys = items();
    } else if (op == "union") {
        options(step, {"kind", "withsource"});
        step.arguments = separated([this] {
            return nameLength() == 1 && !peek(1).is(u"(") ? pattern() : peek().is(u"*") ? pattern() : primary();
        });
    } else if (op == "project-away" || op == "project-keep" || op == "project-reorder" ||
               (op == "distinct" && peek().is(u"*"))) {
        step.items = separated([this] { return Item{{}, pattern()}; });
    } else if (op == "render") {
        step.options["chart"] = QStringList(name());
        chartOptions(step);
    } else if (op == "count") {
        step.options["as"] = QStringList(accept(u"as") ? name() : "Count");
    } else if (op != "getschema" && !(op == "serialize" && endsStep())) {
        step.items = items();
    }
}

/// Hints tell a cluster how to share the work, so any is taken and none is used.
void Grammar::options(Operator& step, const QStringList& keys) {
    const bool takesItems = step.name == "summarize";
    while ((peek().is(u"hint") && peek(1).is(u".")) || (!takesItems && nameLength() == 1 && peek(1).is(u"="))) {
        const qsizetype at = peek().begin;
        const QString key = joinedWords(u".");
        if (!keys.contains(key) && !key.startsWith("hint.")) {
            throw QueryError("Millrace's " + step.name + " has no option '" + key + "'.", at);
        }
        expect(u"=");
        step.options[key] = QStringList(peek().isString() ? string() : nameLength() > 0 ? name() : take().text);
    }
}

void Grammar::chartOptions(Operator& step) {
    if (!accept(u"with")) {
        return;
    }
    expect(u"(");
    QString key;
    do {
        if (key.isNull() || peek(nameLength()).is(u"=")) {
            key = name();
            expect(u"=");
        }
        const QString sign = accept(u"-") ? "-" : "";
        if (nameLength() == 0 && peek().kind != Token::Kind::Literal) {
            fail("a value");
        }
        step.options[key] << sign + (peek().isString() ? string() : nameLength() > 0 ? name() : take().text);
    } while (accept(u","));
    expect(u")");
}

Item Grammar::item() {
    Item item;
    if (nameLength() > 0 && peek(nameLength()).is(u"=")) {
        item.names << name();
        take();
    } else if (peek().is(u"(") && nameLength(1) > 0 && peek(1 + nameLength(1)).is(u",")) {
        take();
        std::ranges::copy(separated([this] { return name(); }), std::back_inserter(item.names));
        expect(u")");
        expect(u"=");
    }
    item.value = expression();
    return item;
}

Item Grammar::orderedItem() {
    Item key{{}, expression()};
    key.descending = accept(u"desc") || !accept(u"asc");
    key.nullsFirst = !key.descending;
    if (accept(u"nulls")) {
        key.nullsFirst = accept(u"first");
        if (!key.nullsFirst) {
            expect(u"last");
        }
    }
    return key;
}

ExpressionPtr Grammar::pattern() {
    const qsizetype at = peek().begin;
    QString text;
    for (bool more = true; more;) {
        const size_t length = std::max<size_t>(nameLength(), 1);
        more = peek(length - 1).end == peek(length).begin &&
               (peek(length).is(u"*") || peek(length).kind == Token::Kind::Word);
        text += accept(u"*") ? "*" : name();
    }
    return make(Name{text}, at);
}

} // namespace millrace::kql
