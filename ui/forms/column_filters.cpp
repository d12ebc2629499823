#include "ui/forms/column_filters.h"

#include "model/m/printer.h"
#include "ui/forms/filter_popup.h"
#include "ui/kit/dialogs/progress_dialog.h"
#include "ui/kit/grid/preview_grid.h"
#include "ui/kit/preview/preview_pane.h"

namespace millrace::ui {

using transforms::AppliedFilter;
using transforms::InsertionPoint;
using transforms::Values;

ColumnFilters::ColumnFilters(const EditingSession& session, PreviewPane& preview, AddStep addStep)
    : document_(session.document), previewer_(session.previewer), preview_(preview), addStep_(std::move(addStep)) {
    connect(&preview, &PreviewPane::loaded, this, &ColumnFilters::showFunnels);
    connect(&preview, &PreviewPane::filterRequested, this, [this](int column, QPoint at) {
        const QString name = preview_.shown()->columns.at(column).name;
        preview_.grid().selectColumns({name});
        try {
            open(name, at);
        } catch (const Failure& failure) {
            emit document_.editRefused(failure);
        }
    });
}

std::vector<AppliedFilter> ColumnFilters::filtersOn(const QString& column) const {
    std::vector<AppliedFilter> filters =
        transforms::filtersAt(document_.dataflow(), document_.selection().query, document_.selection().step);
    std::erase_if(filters, [&](const AppliedFilter& filter) { return !filter.columns().contains(column); });
    return filters;
}

void ColumnFilters::showFunnels() {
    QStringList columns;
    for (const AppliedFilter& filter :
         transforms::filtersAt(document_.dataflow(), document_.selection().query, document_.selection().step)) {
        columns << filter.columns();
    }
    preview_.grid().header().setFiltered(columns);
}

void ColumnFilters::open(const QString& column, QPoint at) {
    const StepRef place = document_.selection();
    const std::vector<AppliedFilter> filters = filtersOn(column);
    if (filters.empty() || !filters.front().listOn(column)) {
        const FormEvaluator evaluator{InsertionPoint::after(document_.dataflow(), place.query, place.step), previewer_};
        return showPopup({evaluator, *preview_.shown(), {column}}, {}, at);
    }
    // The values that were unticked are only in the table that the filter works on.
    const AppliedFilter& earlier = filters.front();
    const FormEvaluator evaluator{
        {document_.dataflow(), place.query, earlier.step, earlier.values["input"].toString(), true}, previewer_};
    runWithProgress<FormContext>(
        &preview_, tr("Filter"),
        [evaluator, column](const std::stop_token& stop) {
            return FormContext(evaluator, evaluator.evaluate(evaluator.insertion.input, profiledRows, stop), {column});
        },
        [this, earlier, at](const FormContext& context) { showPopup(context, earlier, at); });
}

void ColumnFilters::showPopup(const FormContext& context, const std::optional<AppliedFilter>& earlier, QPoint at) {
    const QString column = context.sample.firstColumn();
    auto* popup = new FilterPopup(context, !filtersOn(column).empty(), earlier ? earlier->listOn(column) : std::nullopt,
                                  &preview_);
    connect(popup, &FilterPopup::chosen, this, addStep_);
    connect(popup, &FilterPopup::cleared, this, [this, column] { clear(column); });
    connect(popup, &FilterPopup::ticked, this, [this, earlier, column](const Values& values) {
        if (earlier) {
            replace(*earlier, column, values);
        } else if (!values.isEmpty()) {
            addStep_("filterRows", values, false);
        }
    });
    popup->showAt(at);
}

void ColumnFilters::replace(const AppliedFilter& earlier, const QString& column, const Values& values) {
    const StepRef place = document_.selection();
    const bool isAlone = earlier.columns().size() == 1;
    const auto change = [&](const Dataflow& dataflow) {
        const Dataflow rest =
            isAlone && !values.isEmpty() ? dataflow : withoutConditions(dataflow, place.query, earlier, column);
        if (values.isEmpty()) {
            return rest;
        }
        Values filter = values;
        filter["input"] = isAlone ? earlier.values["input"] : syntax::quoteIdentifier(earlier.step);
        return InsertionPoint{rest, place.query, earlier.step, {}, isAlone}
            .with(transforms::transformNamed("filterRows"), filter)
            .dataflow;
    };
    document_.tryEdit(tr("Change filter"), change);
}

void ColumnFilters::clear(const QString& column) {
    document_.tryEdit(tr("Clear filter"), [&, query = document_.selection().query](Dataflow dataflow) {
        for (const AppliedFilter& filter : filtersOn(column)) {
            dataflow = withoutConditions(dataflow, query, filter, column);
        }
        return dataflow;
    });
}

} // namespace millrace::ui
