#include "runtime/query/spark/row_steps.h"

#include "runtime/query/spark/formula_writer.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/values/record.h"
#include "runtime/values/type.h"

namespace millrace::spark {
namespace {

using plan::Formula;
using plan::Scalar;
using plan::ScalarPtr;

/// Such a search goes by an index in this machine's memory.
bool searches(const Scalar& scalar) {
    const auto* routine = scalar.as<Scalar::Routine>();
    return (routine != nullptr && isSearch(*routine)) ||
           std::ranges::any_of(scalar.operands, [](const ScalarPtr& each) { return searches(*each); });
}

bool foldsAnywhere(const Formula* formula) {
    return formula->folded && !searches(*formula->folded);
}

/// Spark holds no nested value, so what may be one stays a formula, for later ones to look into.
bool mayBeNested(const m::Column& column) {
    const m::Kind kind = column.type.type().kind;
    return column.proven == m::PhysicalType::Opaque && (kind <= m::Kind::Null || kind > m::Kind::Text);
}

bool mayMakeNested(const m::Table& step) {
    const auto* project = step.node().as<plan::Project>();
    for (int i = 0; project != nullptr && i < step.width(); ++i) {
        if (mayBeNested(step.column(i)) && !project->columns[i].written->as<Scalar::Cell>() &&
            !project->columns[i].written->as<Scalar::Constant>()) {
            return true;
        }
    }
    return false;
}

/// The steps so far, as a table that folds and the formulas of the columns over it.
class Rewriter {
public:
    explicit Rewriter(const m::Table& input) : rows_(&input) {
        for (int i = 0; i < input.width(); ++i) {
            columns_.push_back(plan::cell(i, input.column(i).proven));
        }
    }

    void take(const m::Table& step) {
        const plan::Node& node = step.node();
        const m::SiteScope site(node.site);
        const m::Table& input = *node.inputs[0];
        if (const auto* filter = node.as<plan::Filter>()) {
            const ScalarPtr condition = plan::recast(composed(filter->condition, input), m::PhysicalType::Logical);
            rows_ = plan::makeTable(rows_->schema(), {plan::Filter{folding(condition)}, {rows_}});
            return;
        }
        std::vector<ScalarPtr> kept = cells();
        std::vector<m::Column> declared = rows_->schema().columns;
        std::vector<ScalarPtr> columns;
        for (const Formula& formula : node.as<plan::Project>()->columns) {
            const m::Column& own = step.column(int(columns.size()));
            ScalarPtr& column = columns.emplace_back(composed(formula, input));
            if (!column->as<Scalar::Cell>() && !mayBeNested(own)) {
                kept.push_back(plan::recast(column, own.proven));
                declared.push_back(own);
                column = plan::cell(int(kept.size()) - 1, own.proven);
            }
        }
        columns_ = std::move(columns);
        project(m::Schema(m::Schema::numbered(std::ssize(kept)).names->list(), declared), kept);
    }

    m::TableRef finish(const m::Table& table) {
        for (int i = 0; i < table.width(); ++i) {
            columns_[i] = plan::recast(columns_[i], table.column(i).proven);
        }
        project(table.schema(), columns_);
        return rows_;
    }

private:
    std::vector<ScalarPtr> cells() const { return Rewriter(*rows_).columns_; }

    ScalarPtr composed(const Formula& formula, const m::Table& input) const {
        constexpr int largest = 5000;
        // Unlike the M as it is written, a portable form takes only the columns that it reads.
        const ScalarPtr own =
            foldsAnywhere(&formula) ? formula.folded : plan::portableForm(formula.written, input.schema());
        ScalarPtr whole =
            plan::replaceLeaves(own && !searches(*own) ? own : formula.written, [&](const Scalar& leaf) -> ScalarPtr {
                const auto* cell = leaf.as<Scalar::Cell>();
                return cell != nullptr            ? columns_[cell->column]
                       : leaf.as<Scalar::Whole>() ? plan::makeScalar(Scalar::RecordOf{input.names()}, columns_)
                                                  : nullptr;
            });
        if (whole->size > largest) {
            throw Refusal("Too many of its columns have no type and are made by M that does not fold. Give them types.",
                          m::currentSite.locate());
        }
        return whole;
    }

    static Formula folding(const ScalarPtr& scalar) {
        Formula formula(plan::constant({}), m::Schema());
        formula.written = formula.folded = scalar;
        return formula;
    }

    void project(m::Schema schema, const std::vector<ScalarPtr>& columns) {
        plan::Project step;
        for (const ScalarPtr& column : columns) {
            schema.columns[step.columns.size()].proven = column->proven;
            step.columns.push_back(folding(column));
        }
        rows_ = plan::makeTable(std::move(schema), {std::move(step), {rows_}});
    }

    m::TableRef rows_;
    std::vector<ScalarPtr> columns_;
};

} // namespace

std::vector<const m::Table*> rowStepsOf(const m::Table& table) {
    std::vector<const m::Table*> steps;
    size_t needed = 0;
    for (const m::Table* step = &table;
         step->node().as<plan::Project>() || step->node().as<plan::Filter>() || isExpansion(step);
         step = step->node().inputs[0].get()) {
        steps.push_back(step);
        const bool folds = step->node().folds() && std::ranges::all_of(plan::formulasOf(step->node()), foldsAnywhere);
        if (!folds || (step != &table && mayMakeNested(*step))) {
            needed = steps.size();
        }
    }
    steps.resize(needed);
    std::ranges::reverse(steps);
    return steps;
}

bool isExpansion(const m::Table* step) {
    const auto* generated = step->node().as<plan::Generated>();
    return generated != nullptr && generated->expansion;
}

const ScalarPtr& formForWorkers(const Formula& formula) {
    return foldsAnywhere(&formula) ? formula.folded : formula.written;
}

m::TableRef withFormulasForWorkers(const std::vector<const m::Table*>& steps) {
    Rewriter rewriter(*steps.front()->node().inputs[0]);
    std::ranges::for_each(steps, [&](const m::Table* step) { rewriter.take(*step); });
    return rewriter.finish(*steps.back());
}

} // namespace millrace::spark
