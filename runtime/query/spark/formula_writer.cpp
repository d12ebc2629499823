#include "runtime/query/spark/formula_writer.h"

#include "model/m/printer.h"
#include "model/overloaded.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/evaluator/portable.h"
#include "runtime/query/plan/converter.h"
#include "runtime/query/plan/field_of.h"
#include "runtime/query/plan/list_routines.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/values/binary.h"
#include "runtime/values/list.h"
#include "runtime/values/m_text.h"
#include "runtime/values/record.h"
#include "runtime/values/text/culture.h"

#include <QScopedValueRollback>

namespace millrace::spark {
namespace {

using plan::Scalar;

const QString operandsName = "Millrace operands";

[[noreturn]] void refuse(const QString& reason) {
    throw Refusal(reason, m::currentSite.locate());
}

QString hexOf(const QByteArray& bytes) {
    return QString::fromLatin1(bytes.toHex());
}

QJsonObject kind(const char* name, const QJsonValue& detail = true) {
    return {{"is", name}, {"with", detail}};
}

} // namespace

bool isSearch(const Scalar::Routine& routine) {
    return !routine.expression && routine.run.target<plan::SameList>() == nullptr &&
           routine.run.target<plan::ItemAt>() == nullptr && routine.run.target<plan::Range>() == nullptr;
}

QJsonArray toJson(m::Proven type) {
    return {int(type.physical), type.scale};
}

QJsonArray toJson(const m::Site& site) {
    const Location at = site.locate();
    return {at.file, at.query, at.step, at.line, at.column};
}

m::Proven provenOf(const QJsonValue& json) {
    return {m::PhysicalType(json[0].toInt()), json[1].toInt()};
}

QJsonObject FormulaWriter::write(const Scalar& scalar) {
    m::checkStack();
    const m::SiteScope site(scalar.site.document != nullptr ? scalar.site : m::currentSite);
    QJsonObject json = node(scalar);
    QJsonArray operands;
    std::ranges::transform(scalar.operands, std::back_inserter(operands),
                           [this](const plan::ScalarPtr& each) { return write(*each); });

    json["operands"] = operands;
    json["type"] = toJson(scalar.proven);
    json["at"] = toJson(scalar.site);
    return json;
}

QJsonObject FormulaWriter::node(const Scalar& scalar) {
    return std::visit(
        Overloaded{[&](const Scalar::Constant& known) { return kind("constant", cell(known.value)); },
                   [](Scalar::Cell read) { return kind("cell", read.column); },
                   [&](const Scalar::Call& call) { return kind("call", value(call.function)); },
                   [](Scalar::Unary unary) { return kind("unary", int(unary.op)); },
                   [](Scalar::Binary binary) { return kind("binary", int(binary.op)); },
                   [](Scalar::Assert check) {
                       return kind("assert", QJsonArray{int(check.type.primitive), check.type.nullable});
                   },
                   [](Scalar::Whole) { return kind("whole"); }, [](Scalar::If) { return kind("if"); },
                   [](Scalar::Try) { return kind("try"); }, [](Scalar::Sequence) { return kind("sequence"); },
                   [](Scalar::ListOf) { return kind("list"); },
                   [](const Scalar::RecordOf& record) {
                       return kind("record", QJsonArray::fromStringList(record.names->list()));
                   },
                   [&](const Scalar::Routine& code) { return routine(code); },
                   [](const auto&) -> QJsonObject { refuse("Only this machine's engine can compute it."); }},
        scalar.node);
}

QJsonObject FormulaWriter::routine(const Scalar::Routine& routine) {
    if (isSearch(routine)) {
        refuse("It searches another table or a long list for each row. A merge would run on the cluster.");
    }
    if (const auto* item = routine.run.target<plan::ItemAt>()) {
        return kind("item", cell(item->absent));
    }
    return routine.expression ? kind("expression", expression(*routine.expression))
                              : kind(routine.run.target<plan::Range>() != nullptr ? "range" : "same");
}

/// As a function of the list of its operands.
QJsonObject FormulaWriter::expression(const m::PortableExpression& expression) {
    using Form = m::PortableExpression::Binding::Form;
    const auto operand = [](qsizetype position) {
        return syntax::quoteIdentifier(operandsName) + '{' + QString::number(position) + '}';
    };
    QJsonObject names;
    QMap<QString, QString> variables;
    for (const m::PortableExpression::Binding& binding : expression.bindings()) {
        QStringList fields;
        for (const QString& field : binding.fields) {
            fields << syntax::quoteIdentifier(field) + " = " + operand(binding.operand + fields.size());
        }
        if (binding.form == Form::Constant) {
            names[binding.name.name] = cell(binding.constant);
        } else {
            variables[binding.name.name] =
                binding.form == Form::Record ? '[' + fields.join(", ") + ']' : operand(binding.operand);
        }
    }
    QStringList lines;
    for (const auto [name, text] : variables.asKeyValueRange()) {
        lines << syntax::quoteIdentifier(name) + " = " + text;
    }
    const QString let = lines.isEmpty() ? QString() : "let " + lines.join(", ") + " in ";
    return {{"m", '(' + syntax::quoteIdentifier(operandsName) + ") => " + let + expression.text()}, {"names", names}};
}

QJsonObject FormulaWriter::file(const QString& address) {
    return kind("file", address);
}

QJsonArray FormulaWriter::cells(std::span<const m::Lazy> lazies) {
    QJsonArray all;
    std::ranges::transform(lazies, std::back_inserter(all), [this](const m::Lazy& each) { return cell(each); });
    return all;
}

QJsonObject FormulaWriter::cell(const m::Lazy& lazy) {
    const m::Error* error = lazy.error();
    try {
        return error != nullptr ? kind("error", hexOf(plan::encode(*error))) : value(lazy.get());
    } catch (const m::Error& raised) {
        refuse("A list or a table that it names cannot be read whole. " + raised.toString());
    }
}

QJsonObject FormulaWriter::value(const m::Value& value) {
    constexpr qint64 mostValues = 100'000;
    constexpr int deepest = 100;
    const QScopedValueRollback deeper(depth_, depth_ + 1);
    constexpr qint64 bytesOfAValue = 40;
    values_ += 1 + (value.is(m::Kind::Binary) ? value.binary().size() / bytesOfAValue : 0);
    if (values_ > mostValues || depth_ > deepest) {
        refuse("It names a list or a table of more than 100,000 values. A merge would run on the cluster.");
    }
    QJsonObject json;
    if (value.isScalar() || value.is(m::Kind::Binary)) {
        json = kind("scalar", hexOf(plan::encode(value)));
    } else if (value.is(m::Kind::List)) {
        QJsonArray items;
        m::Lazy item;
        for (const m::ItemCursor next = value.list().open(); next(item);) {
            items << cell(item);
        }
        json = kind("list", items);
    } else if (value.is(m::Kind::Record)) {
        json = kind("record", QJsonArray{QJsonArray::fromStringList(value.record().names()->list()),
                                         cells(value.record().fields())});
    } else if (value.is(m::Kind::Type)) {
        json = kind("type", m::toMText(value));
    } else if (value.is(m::Kind::Function)) {
        json = function(value);
    } else {
        json = table(value.table());
    }
    if (value.isAnnotated() && value.metadata().record().names()->size() > 0) {
        json["meta"] = this->value(value.metadata());
    }
    return json;
}

QJsonObject FormulaWriter::table(const m::Table& table) {
    if (table.node().readsServer) {
        refuse("It reads a database's table for each row.");
    }
    QJsonArray types;
    std::ranges::transform(table.schema().columns, std::back_inserter(types),
                           [this](const m::Column& column) { return value(column.type); });
    QJsonArray rows;
    m::Row row;
    for (const m::RowCursor next = table.open(); next(row);) {
        rows << cells(row);
    }
    return kind("table", QJsonArray{QJsonArray::fromStringList(table.names()->list()), types, rows});
}

QJsonObject FormulaWriter::function(const m::Value& value) {
    const m::Function& callee = value.function();
    if (const auto* converter = dynamic_cast<const plan::Converter*>(&callee)) {
        return kind("converter", QJsonArray{int(converter->target), converter->culture.name(), converter->column(),
                                            converter->isLossless});
    }
    if (const auto* field = dynamic_cast<const plan::FieldOf*>(&callee)) {
        return kind("field", QJsonArray{field->fieldName, int(field->form)});
    }
    if (const auto* written = dynamic_cast<const m::Closure*>(&callee)) {
        return closure(*written);
    }
    if (const m::Recipe* recipe = callee.recipe()) {
        return kind("recipe", QJsonArray{recipe->maker, cells(std::vector<m::Lazy>(recipe->arguments.begin(),
                                                                                   recipe->arguments.end()))});
    }
    // These are not for just any thread, but what they give depends on their arguments alone.
    static const QStringList repeatable{"Function.Invoke", "Function.InvokeAfter", "Csv.Document", "Excel.Workbook"};
    if (!(callee.isPure() || repeatable.contains(callee.name())) || m::host().library->find(callee.name()) == nullptr) {
        refuse((callee.name().isEmpty() ? "It calls a function that" : callee.name()) + " runs only on this machine.");
    }
    return kind("library", callee.name());
}

QJsonObject FormulaWriter::closure(const m::Closure& closure) {
    const auto [known, isNew] = closures_.try_emplace(&closure, functions_.size());
    const qsizetype position = known->second;
    if (isNew) {
        functions_.append(QJsonValue());
        QJsonObject names;
        for (const m::FreeName& each : closure.freeNames()) {
            const m::Lazy* named = closure.lookUp(each.name);
            if (named == nullptr) {
                refuse("It names " + each.name.name + ", which the workers do not have.");
            }
            names[each.name.name] = cell(*named);
        }
        functions_[position] =
            QJsonObject{{"m", closure.document()->textOf(closure.expression().span)}, {"names", names}};
    }
    return kind("closure", position);
}

} // namespace millrace::spark
