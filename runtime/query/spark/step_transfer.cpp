#include "runtime/query/spark/step_transfer.h"

#include "runtime/query/evaluator/library.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/spark/formula_reader.h"
#include "runtime/query/spark/formula_writer.h"
#include "runtime/query/spark/row_steps.h"
#include "runtime/query/tables/operations.h"
#include "runtime/values/type.h"

namespace millrace::spark {

QJsonObject writeSteps(const std::vector<const m::Table*>& steps) {
    FormulaWriter formulas;
    QJsonArray written;
    for (const m::Table* step : steps) {
        const plan::Node& node = step->node();
        const m::SiteScope site(node.site);
        QJsonObject json{{"at", toJson(node.site)}};
        QJsonArray own;
        for (const plan::Formula* formula : plan::formulasOf(node)) {
            own << formulas.write(*formForWorkers(*formula));
        }
        if (isExpansion(step)) {
            const auto& [function, arguments] = *node.as<plan::Generated>()->expansion;
            json["function"] = function;
            json["arguments"] = formulas.cells(m::Row(arguments.begin(), arguments.end()));
        } else if (node.as<plan::Filter>()) {
            json["condition"] = own[0];
        } else {
            json["columns"] = own;
            json["names"] = QJsonArray::fromStringList(step->names()->list());
        }
        written << json;
    }
    QJsonArray results;
    for (const m::Column& column : steps.back()->schema().columns) {
        results << toJson(column.proven);
    }
    return {{"names", QJsonArray::fromStringList(steps.front()->node().inputs[0]->names()->list())},
            {"steps", written},
            {"functions", formulas.functions()},
            {"results", results}};
}

m::TableRef applySteps(const QJsonObject& request, FormulaReader& formulas, m::TableRef input) {
    for (const QJsonValue step : request["steps"].toArray()) {
        const m::SiteScope site(formulas.siteAt(step["at"]));
        if (step["function"].isString()) {
            std::vector<m::Value> arguments{input};
            for (const m::Lazy& argument : formulas.cells(step["arguments"])) {
                arguments.push_back(argument.get());
            }
            input = &(*m::host().library)[step["function"].toString()].function().invoke(arguments).table();
        } else if (step["condition"].isObject()) {
            input = plan::filter(*input, formulas.read(step["condition"]));
        } else {
            std::vector<plan::Output> outputs;
            for (const QJsonValue column : step["columns"].toArray()) {
                outputs.push_back({step["names"][std::ssize(outputs)].toString(), m::primitiveType(m::Kind::Any),
                                   formulas.read(column)});
            }
            input = plan::project(*input, outputs);
        }
    }
    return input;
}

} // namespace millrace::spark
