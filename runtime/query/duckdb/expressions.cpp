#include "runtime/query/duckdb/kernels.h"
#include "runtime/query/duckdb/query.h"
#include "runtime/query/duckdb/sql_dialect.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/converter.h"
#include "runtime/query/plan/text_source.h"
#include "runtime/values/operators/operators.h"

#include <QRegularExpression>

/// Writes a formula as SQL. What the engine has no exact form of runs inside it as a kernel: the row-wise code itself,
/// on all cores.
namespace millrace::plan {
namespace {

using Op = syntax::BinaryOperator;

bool isLogical(const ScalarPtr& scalar) {
    return scalar->proven == PhysicalType::Logical || scalar->proven == PhysicalType::Null;
}

bool isNative(const Scalar& scalar, const SqlDialect& dialect) {
    const auto& operands = scalar.operands;
    const bool typed = scalar.proven != PhysicalType::Opaque;
    if (const auto* known = scalar.as<Scalar::Constant>()) {
        return known->value.error() || known->value.get().isScalar();
    }
    if (const auto* binary = scalar.as<Scalar::Binary>(); binary && m::isShortCircuit(binary->op)) {
        return binary->op == Op::Coalesce ? typed : std::ranges::all_of(operands, isLogical);
    }
    if (const auto* assertion = scalar.as<Scalar::Assert>()) {
        return typed && operands[0]->proven == scalar.proven && scalar.proven.kind() == assertion->type.primitive;
    }
    if (scalar.as<Scalar::If>()) {
        return typed && isLogical(operands[0]);
    }
    if (scalar.as<Scalar::Sequence>()) {
        const Scalar& last = *operands.back();
        const m::Value* known = knownValue(last);
        return last.proven == PhysicalType::Null || (known && dialect.literal(*known, scalar.proven)) ||
               (last.proven == scalar.proven && (typed || isNative(last, dialect))) ||
               (last.proven.isNumber() && scalar.proven == PhysicalType::Double);
    }
    return scalar.as<Scalar::Cell>() || scalar.as<Scalar::Aggregate>() || (scalar.as<Scalar::Try>() && typed) ||
           dialect.pattern(scalar);
}

class ExpressionWriter {
public:
    ExpressionWriter(Query& query, Relation& over, std::map<const Scalar*, Fragment> known)
        : query_(query), over_(over), known_(std::move(known)) {}

    Fragment write(const ScalarPtr& scalar) {
        if (const auto found = known_.find(scalar.get()); found != known_.end()) {
            return found->second;
        }
        const m::SiteScope site(scalar->site);
        Fragment fragment = isNative(*scalar, dialect_) ? native(*scalar) : kernel(scalar);
        fragment.type = scalar->proven;
        fragment.errors.removeDuplicates();
        return known_[scalar.get()] = fragment;
    }

    /// SQL for the kernel's struct.
    QString writeList(const ScalarPtr& list) {
        KernelCall call{.givesList = true, .result = list->items.value_or(Proven())};
        call.body = extract(list, call.inputs, call.arguments);
        return query_.kernel(over_, call);
    }

private:
    QString raised(const m::Error& error) const { return dialect_.bytes(encode(error)); }

    /// For an operand that the SQL names more than once.
    Fragment shared(const ScalarPtr& scalar) {
        const Fragment fragment = write(scalar);
        return scalar->as<Scalar::Constant>() ? fragment : known_[scalar.get()] = query_.keep(over_, fragment);
    }

    /// For a constant, a null, or a number that becomes a double.
    Fragment retyped(const Scalar& scalar, Fragment fragment, Proven type) const {
        if (fragment.type == type) {
            return fragment;
        }
        const m::Value* known = knownValue(scalar);
        const QString value = fragment.type == PhysicalType::Null ? dialect_.nullOf(type)
                              : known                             ? dialect_.literal(*known, type).value()
                                                                  : dialect_.asDouble(fragment.value, fragment.type);
        return {value, type, fragment.errors};
    }

    Fragment operand(const Scalar& scalar, size_t position, bool share = false) {
        const ScalarPtr& chosen = scalar.operands[position];
        return retyped(*chosen, share ? shared(chosen) : write(chosen), scalar.proven);
    }

    static QStringList errorsWhen(const QString& condition, const Fragment& fragment) {
        return fragment.errors.isEmpty()
                   ? QStringList()
                   : QStringList("CASE WHEN " + condition + " THEN " + firstError(fragment.errors) + " END");
    }

    Fragment native(const Scalar& scalar) {
        if (const auto* known = scalar.as<Scalar::Constant>()) {
            const m::Error* error = known->value.error();
            return error ? Fragment{dialect_.nullOf(scalar.proven), {}, {raised(*error)}}
                         : Fragment{dialect_.literal(known->value.get(), scalar.proven).value()};
        }
        if (const auto* read = scalar.as<Scalar::Cell>()) {
            return over_.columns[read->column];
        }
        if (const auto* binary = scalar.as<Scalar::Binary>(); binary && m::isShortCircuit(binary->op)) {
            return shortCircuit(scalar, binary->op);
        }
        if (const auto* assertion = scalar.as<Scalar::Assert>()) {
            Fragment checked = operand(scalar, 0, !assertion->type.nullable);
            if (!assertion->type.nullable) {
                const QString error = raised(m::cannotConvert({}, assertion->type.primitive));
                checked.errors << "CASE WHEN " + checked.value + " IS NULL THEN " + error + " END";
            }
            return checked;
        }
        if (scalar.as<Scalar::If>()) {
            return choice(scalar);
        }
        if (scalar.as<Scalar::Try>()) {
            const Fragment body = operand(scalar, 0, true);
            if (body.errors.isEmpty()) {
                return body;
            }
            const QString failed = firstError(body.errors) + " IS NOT NULL";
            const Fragment fallback = operand(scalar, 1);
            return {"CASE WHEN " + failed + " THEN " + fallback.value + " ELSE " + body.value + " END",
                    {},
                    errorsWhen(failed, fallback)};
        }
        if (const auto* sql = scalar.as<Scalar::Sql>()) {
            return engineOnly(scalar, *sql);
        }
        return scalar.as<Scalar::Sequence>() ? sequence(scalar) : patterned(scalar, dialect_.pattern(scalar).value());
    }

    Fragment engineOnly(const Scalar& scalar, const Scalar::Sql& sql) {
        if (scalar.operands.empty() && sql.reads == Scalar::Sql::Reads::Cells) {
            return {sql.form};
        }
        const QString form =
            QString(sql.form).replace("{order}", orderBy(over_.order)).replace("{ordinal}", query_.ordinal(over_));
        const QString value = patterned(scalar, form).value;
        if (sql.reads != Scalar::Sql::Reads::Window) {
            return {value};
        }
        over_.inOrder = false;
        return {query_.keep(over_, value)};
    }

    Fragment sequence(const Scalar& scalar) {
        QStringList errors;
        const size_t count = scalar.operands.size();
        for (size_t i = 0; i + 1 < count; ++i) {
            errors << write(scalar.operands[i]).errors;
        }
        const Fragment last = operand(scalar, count - 1);
        return {last.value, {}, errors + last.errors};
    }

    Fragment shortCircuit(const Scalar& scalar, Op op) {
        const Fragment right = operand(scalar, 1);
        const Fragment left = operand(scalar, 0, !right.errors.isEmpty());
        if (op == Op::Coalesce) {
            return {"coalesce(" + left.value + ", " + right.value + ")",
                    {},
                    left.errors + errorsWhen(left.value + " IS NULL", right)};
        }
        const QString unsettled = left.value + (op == Op::And ? " IS NOT FALSE" : " IS NOT TRUE");
        return {"(" + left.value + (op == Op::And ? " AND " : " OR ") + right.value + ")",
                {},
                left.errors + errorsWhen(unsettled, right)};
    }

    Fragment choice(const Scalar& scalar) {
        const Fragment condition = shared(scalar.operands[0]);
        const Fragment whenTrue = operand(scalar, 1);
        const Fragment whenFalse = operand(scalar, 2);
        const QString nullError = raised(m::cannotConvert({}, m::Kind::Logical));
        const QStringList errors = condition.errors + errorsWhen(condition.value, whenTrue) +
                                   errorsWhen("NOT " + condition.value, whenFalse) +
                                   QStringList("CASE WHEN " + condition.value + " IS NULL THEN " + nullError + " END");
        return {"CASE WHEN " + condition.value + " THEN " + whenTrue.value + " ELSE " + whenFalse.value + " END",
                {},
                errors};
    }

    /// SQL for the value that the row-wise code gives for these operands.
    QString inKernel(const Scalar& scalar, const QStringList& values) {
        auto body = std::make_shared<Scalar>(scalar);
        std::vector<CellPlace> inputs;
        QStringList arguments;
        for (qsizetype i = 0; i < values.size(); ++i) {
            if (ScalarPtr& operand = body->operands[i]; !operand->as<Scalar::Constant>()) {
                inputs.push_back({operand->proven, int(inputs.size())});
                operand = cell(int(arguments.size()), operand->proven);
                arguments << values[i];
            }
        }
        return query_.addKernel(makeKernel(body, inputs, query_.context()), scalar.proven, arguments) + ".v";
    }

    Fragment patterned(const Scalar& scalar, const QString& form) {
        static const QRegularExpression place(R"(\{(\d+|kernel)\})");
        if (form == "{0}") {
            return write(scalar.operands[0]);
        }
        QStringList values;
        Fragment result;
        for (const ScalarPtr& each : scalar.operands) {
            const qsizetype uses = form.count(QString("{%1}").arg(values.size()));
            const Fragment fragment = uses == 0 && knownValue(*each) ? Fragment()
                                      : uses > 1                     ? shared(each)
                                                                     : write(each);
            values << fragment.value;
            result.errors << fragment.errors;
        }
        qsizetype done = 0;
        for (const auto& match : place.globalMatch(form)) {
            result.value +=
                form.mid(done, match.capturedStart() - done) +
                (match.capturedView(1) == u"kernel" ? inKernel(scalar, values) : values[match.capturedView(1).toInt()]);
            done = match.capturedEnd();
        }
        result.value += form.mid(done);
        return result;
    }

    /// The part of the tree that the kernel runs. Each native operand becomes an argument.
    ScalarPtr extract(const ScalarPtr& scalar, std::vector<CellPlace>& inputs, QStringList& arguments) {
        if (scalar->as<Scalar::Constant>()) {
            return scalar;
        }
        if (const auto* aggregate = scalar->as<Scalar::Aggregate>();
            aggregate && *aggregate == Scalar::Aggregate::Items) {
            inputs.push_back({.type = scalar->operands[0]->proven, .value = int(arguments.size()), .isList = true});
            arguments << write(scalar).value;
            return cell(int(inputs.size()) - 1);
        }
        if (isNative(*scalar, dialect_)) {
            const Fragment fragment = write(scalar);
            // An operand that a formula names twice is handed over once.
            const auto isIt = [&](const CellPlace& place) {
                return !place.isList && place.type == scalar->proven && arguments[place.value] == fragment.value &&
                       (place.error < 0 ? QString() : arguments[place.error]) == firstError(fragment.errors);
            };
            if (const auto known = std::ranges::find_if(inputs, isIt); known != inputs.end()) {
                return cell(int(known - inputs.begin()), scalar->proven);
            }
            inputs.push_back(
                {scalar->proven, int(arguments.size()), fragment.errors.isEmpty() ? -1 : int(arguments.size()) + 1});
            arguments << fragment.value;
            if (!fragment.errors.isEmpty()) {
                arguments << firstError(fragment.errors);
            }
            return cell(int(inputs.size()) - 1, scalar->proven);
        }
        auto copy = std::make_shared<Scalar>(*scalar);
        for (ScalarPtr& each : copy->operands) {
            each = extract(each, inputs, arguments);
        }
        return copy;
    }

    Fragment kernel(const ScalarPtr& scalar) {
        const auto* callee = scalar->as<Scalar::Call>();
        if (callee && dynamic_cast<const Converter*>(&callee->function.function()) &&
            isNative(*scalar->operands[0], dialect_)) {
            const Fragment text = write(scalar->operands[0]);
            if (text.reader) {
                const Fragment converted{query_.newName(), {}, text.errors + QStringList(query_.newName())};
                if (text.reader->addConversion(text.field, scalar, converted.value, converted.errors.last())) {
                    return converted;
                }
            }
        }
        KernelCall call{.result = scalar->proven};
        call.body = extract(scalar, call.inputs, call.arguments);
        const QString both = query_.kernel(over_, call);
        return {both + ".v", {}, {both + ".e"}};
    }

    Query& query_;
    const SqlDialect& dialect_ = query_.dialect();
    Relation& over_;
    std::map<const Scalar*, Fragment> known_;
};

} // namespace

Fragment Query::expression(Relation& over, const ScalarPtr& scalar, std::map<const Scalar*, Fragment> known) {
    return ExpressionWriter(*this, over, std::move(known)).write(scalar);
}

QString Query::listExpression(Relation& over, const ScalarPtr& list) {
    return ExpressionWriter(*this, over, {}).writeList(list);
}

} // namespace millrace::plan
