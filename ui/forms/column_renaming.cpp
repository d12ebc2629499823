#include "ui/forms/column_renaming.h"

#include "model/edits/step_edits.h"
#include "ui/kit/dialogs/progress_dialog.h"
#include "ui/kit/preview/preview_pane.h"

#include <QRegularExpression>

namespace millrace::ui {
namespace {

using transforms::InsertionPoint;
using transforms::Placed;

ColumnRenames renamesIn(const transforms::Values& values) {
    ColumnRenames renames;
    for (const QVariant& rename : values["renames"].toList()) {
        renames.insert(rename.toMap().value("column").toString(), rename.toMap().value("name").toString());
    }
    return renames;
}

/// Those of the step that is being rewritten, if one is.
ColumnRenames renamesAt(const InsertionPoint& insertion) {
    const std::vector<Step>& steps = insertion.dataflow.query(insertion.query).steps;
    const auto step = std::ranges::find(steps, insertion.step, &Step::name);
    const auto earlier = insertion.replaces && step != steps.end()
                             ? transforms::read(*insertion.dataflow.document(), *step->value)
                             : std::nullopt;
    return earlier ? renamesIn(earlier->values) : ColumnRenames();
}

} // namespace

ColumnRenaming::ColumnRenaming(const EditingSession& session, PreviewPane& preview)
    : document_(session.document), previewer_(session.previewer), preview_(preview) {
    connect(&document_, &Document::changed, &job_, &Job::cancel);
    connect(&document_, &Document::selectionChanged, &job_, &Job::cancel);
    connect(&preview, &PreviewPane::failed, this,
            [this](const Failure& failure) { lookForLostColumn(failure.message(), failure.location()); });
    connect(&preview, &PreviewPane::loaded, this, [this] {
        for (const PreviewCell& cell :
             preview_.shown()->rows.empty() ? std::vector<PreviewCell>() : preview_.shown()->rows.front()) {
            if (cell.error) {
                lookForLostColumn(cell.error->message, cell.error->cause);
            }
        }
    });
}

void ColumnRenaming::apply(const InsertionPoint& insertion, const transforms::Values& values) {
    const ColumnRenames before = renamesAt(insertion);
    const ColumnRenames after = renamesIn(values);
    ColumnRenames changed;
    for (const QString& column : before.keys() + after.keys()) {
        if (before.value(column, column) != after.value(column, column)) {
            changed.insert(before.value(column, column), after.value(column, column));
        }
    }
    const Placed placed = insertion.with(transforms::transformNamed("renameColumns"), values);
    carry(placed, changed, {placed.query, placed.step});
}

void ColumnRenaming::carry(const Placed& renamed, const ColumnRenames& renames, const StepRef& select) {
    const auto edit = [this, select, before = document_.dataflow().files()](const Dataflow& carried) {
        if (document_.dataflow().files() == before) {
            document_.edit(tr("Rename columns"), carried, select);
        }
    };
    bool needsColumns = false;
    const Dataflow carried = withRenamesCarried(renamed.dataflow, renamed.query, renamed.step, renames, [&](auto&&...) {
        needsColumns = true;
        return std::nullopt;
    });
    if (!needsColumns) {
        return edit(carried);
    }
    const auto evaluating = [previewer = previewer_, renamed, renames](const std::stop_token& stop) {
        return withRenamesCarried(renamed.dataflow, renamed.query, renamed.step, renames,
                                  [&](const QString& query, const QString& step, const QString& m) {
                                      const QStringList names = previewer.get().columnNames(
                                          renamed.dataflow.withStepText(query, step, m), query, {step}, stop);
                                      return names.isEmpty() ? std::nullopt : std::optional(names);
                                  });
    };
    runWithProgress<Dataflow>(&preview_, tr("Rename columns"), evaluating, edit);
}

void ColumnRenaming::lookForLostColumn(const QString& message, const Location& cause) {
    static const QRegularExpression lost("The (?:column|field) '(.*)' of the (?:table|record) wasn't found");
    const QString missing = lost.match(message).captured(1);
    const Dataflow dataflow = document_.dataflow();
    const Query* query = dataflow.find(cause.query);
    if (missing.isEmpty() || query == nullptr || std::ranges::count(query->steps, cause.step, &Step::name) == 0) {
        return;
    }
    const QString input = inputOfStep(dataflow, cause.query, cause.step);
    if (input.isEmpty()) {
        return;
    }
    job_.start(
        [previewer = previewer_, dataflow, cause, input](const std::stop_token& stop) {
            return previewer.get().columnNames(dataflow, cause.query, {input}, stop);
        },
        [this, dataflow, cause, input, missing](const QStringList& columns) {
            const QString likely =
                columns.contains(missing) ? QString() : likelyColumn(dataflow, cause.query, missing, columns);
            if (!likely.isEmpty()) {
                const auto mend = [this, start = Placed{dataflow, cause.query, input}, missing, likely] {
                    carry(start, {{missing, likely}}, document_.selection());
                };
                preview_.advise(tr("“%1” may now be “%2”.").arg(missing, likely),
                                {tr("Use “%1”").arg(QString(likely).replace('&', "&&")), mend});
            }
        });
}

} // namespace millrace::ui
