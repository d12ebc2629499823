#pragma once

#include "runtime/query/evaluator/evaluator.h"
#include "runtime/query/plan/scalar.h"

#include <QJsonArray>

namespace millrace::spark {

/// Makes formulas of what FormulaWriter has written in a Millrace of the same version. It must outlive them.
class FormulaReader {
public:
    FormulaReader(m::Evaluator& evaluator, QJsonArray functions)
        : evaluator_(evaluator), functions_(std::move(functions)) {}

    plan::ScalarPtr read(const QJsonValue& json);
    std::vector<m::Lazy> cells(const QJsonValue& json);
    m::Site siteAt(const QJsonValue& json);

private:
    plan::Scalar::Node node(const QJsonValue& json);
    plan::Scalar::Routine routine(const QJsonValue& json);
    m::Lazy cell(const QJsonValue& json);
    m::Value value(const QJsonValue& json);
    m::Value table(const QJsonValue& json);

    m::Value evaluate(const QJsonValue& json);

    m::Evaluator& evaluator_;
    QJsonArray functions_;
    std::map<int, m::Value> closures_;
    QHash<QString, syntax::DocumentPtr> places_;
};

} // namespace millrace::spark
