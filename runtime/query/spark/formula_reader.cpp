#include "runtime/query/spark/formula_reader.h"

#include "model/m/parser.h"
#include "model/m/printer.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/plan/converter.h"
#include "runtime/query/plan/field_of.h"
#include "runtime/query/plan/list_routines.h"
#include "runtime/query/spark/formula_writer.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"
#include "runtime/values/list.h"
#include "runtime/values/record.h"
#include "runtime/values/text/culture.h"

namespace millrace::spark {
namespace {

using plan::Scalar;

std::string bytesIn(const QJsonValue& hex) {
    return QByteArray::fromHex(hex.toString().toLatin1()).toStdString();
}

m::Ref<const m::Names> namesIn(const QJsonValue& json) {
    return m::make<m::Names>(json.toVariant().toStringList());
}

} // namespace

plan::ScalarPtr FormulaReader::read(const QJsonValue& json) {
    Scalar scalar{node(json), {}, provenOf(json["type"]), siteAt(json["at"])};
    for (const QJsonValue operand : json["operands"].toArray()) {
        scalar.operands.push_back(read(operand));
    }
    return std::make_shared<const Scalar>(std::move(scalar));
}

/// An error takes its location from a document, so it gets one that has nothing but this place.
m::Site FormulaReader::siteAt(const QJsonValue& json) {
    const int line = json[3].toInt();
    if (line == 0) {
        return {};
    }
    const QString step = json[2].toString();
    QString start = "section S; " + syntax::quoteIdentifier(json[1].toString()) + " = " +
                    (step.isEmpty() ? "" : "let " + syntax::quoteIdentifier(step) + " = ");
    start += line == 1 ? QString() : QString(line - 1, '\n') + QString(json[4].toInt() - 1, ' ');
    syntax::DocumentPtr& document = places_[json[0].toString() + '\n' + start];
    document = document ? document : syntax::parse(start + (step.isEmpty() ? "0;" : "0 in 0;"), json[0].toString());
    return {document.get(), int(start.size())};
}

Scalar::Node FormulaReader::node(const QJsonValue& json) {
    const QJsonValue with = json["with"];
    const m::Proven type = provenOf(json["type"]);
    const std::map<QString, std::function<Scalar::Node()>> kinds{
        {"constant", [&] { return Scalar::Constant{cell(with)}; }},
        {"cell", [&] { return Scalar::Cell{with.toInt()}; }},
        {"call", [&] { return Scalar::Call{value(with)}; }},
        {"unary", [&] { return Scalar::Unary{syntax::UnaryOperator(with.toInt())}; }},
        {"binary", [&] { return Scalar::Binary{syntax::BinaryOperator(with.toInt())}; }},
        {"assert", [&] { return Scalar::Assert{{m::Kind(with[0].toInt()), with[1].toBool()}}; }},
        {"if", [] { return Scalar::If{}; }},
        {"try", [] { return Scalar::Try{}; }},
        {"sequence", [] { return Scalar::Sequence{}; }},
        {"list", [] { return Scalar::ListOf{}; }},
        {"record", [&] { return Scalar::RecordOf{namesIn(with)}; }},
        {"whole", [] { return Scalar::Whole{}; }},
        {"same", [&] { return Scalar::Routine{plan::SameList(), type}; }},
        {"item", [&] { return Scalar::Routine{plan::ItemAt{cell(with)}, type}; }},
        {"range", [&] { return Scalar::Routine{plan::Range(), type}; }},
        {"expression", [&] { return routine(json); }}};
    return kinds.at(json["is"].toString())();
}

Scalar::Routine FormulaReader::routine(const QJsonValue& json) {
    const auto run = [function = evaluate(json["with"]),
                      site = siteAt(json["at"])](std::span<const m::Lazy> operands) -> m::Lazy {
        try {
            return function.function()(m::makeList(std::vector(operands.begin(), operands.end())));
        } catch (const m::Error& error) {
            // One that its own M raises has a place in that text, which the user has never seen.
            return m::Lazy::failed(
                error.location().file.isEmpty() ? m::Error(error.fields(), site.locate(), error.hint()) : error);
        }
    };
    return {run, provenOf(json["type"])};
}

/// Its names are lazy, since a function may name itself.
m::Value FormulaReader::evaluate(const QJsonValue& json) {
    const QJsonObject names = json["names"].toObject();
    std::vector<m::Lazy> values;
    for (const QString& name : names.keys()) {
        values.push_back(m::Lazy::defer([this, each = names[name]] { return cell(each).get(); }));
    }
    return evaluator_.evaluateText(json["m"].toString(),
                                   m::make<m::Record>(m::make<m::Names>(names.keys()), std::move(values)));
}

std::vector<m::Lazy> FormulaReader::cells(const QJsonValue& json) {
    std::vector<m::Lazy> all;
    for (const QJsonValue each : json.toArray()) {
        all.push_back(cell(each));
    }
    return all;
}

m::Value FormulaReader::table(const QJsonValue& json) {
    std::vector<m::Column> columns;
    std::ranges::transform(cells(json[1]), std::back_inserter(columns),
                           [](const m::Lazy& type) { return m::Column{type.get()}; });
    std::vector<m::Row> rows;
    for (const QJsonValue row : json[2].toArray()) {
        rows.push_back(cells(row));
    }
    return plan::makeTable(m::Schema(namesIn(json[0])->list(), columns), std::move(rows));
}

m::Lazy FormulaReader::cell(const QJsonValue& json) {
    return json["is"] == "error" ? m::Lazy::failed(plan::decodeError(bytesIn(json["with"]))) : m::Lazy(value(json));
}

m::Value FormulaReader::value(const QJsonValue& json) {
    const QJsonValue with = json["with"];
    const m::Library& library = *evaluator_.host().library;
    const auto made = [&]() -> m::Value {
        std::vector<m::Value> arguments;
        std::ranges::transform(cells(with[1]), std::back_inserter(arguments),
                               [](const m::Lazy& each) { return each.get(); });
        const m::FunctionMaker* maker = m::FunctionMaker::named(with[0].toString());
        return maker != nullptr ? (*maker)(arguments) : library[with[0].toString()].function().invoke(arguments);
    };
    const auto written = [&] {
        m::Value& known = closures_[with.toInt()];
        return known = known.isNull() ? evaluate(functions_[with.toInt()]) : known;
    };
    const std::map<QString, std::function<m::Value()>> kinds{
        {"scalar", [&] { return plan::decodeScalar(bytesIn(with)); }},
        {"file", [&] { return m::makeFileBinary(with.toString()); }},
        {"list", [&] { return m::makeList(cells(with)); }},
        {"record", [&] { return m::make<m::Record>(namesIn(with[0]), cells(with[1])); }},
        {"type", [&] { return evaluator_.evaluateText(with.toString(), evaluator_.shared()); }},
        {"converter",
         [&] {
             return m::make<plan::Converter>(m::Target(with[0].toInt()), text::Culture::named(with[1].toString()),
                                             with[2].toString(), with[3].toBool());
         }},
        {"field", [&] { return m::make<plan::FieldOf>(with[0].toString(), plan::FieldOf::Form(with[1].toInt())); }},
        {"table", [&] { return table(with); }},
        {"closure", written},
        {"recipe", made},
        {"library", [&] { return library[with.toString()]; }}};
    const m::Value bare = kinds.at(json["is"].toString())();
    return json["meta"].isObject() ? bare.withMetadata(value(json["meta"])) : bare;
}

} // namespace millrace::spark
