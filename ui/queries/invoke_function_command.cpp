#include "ui/queries/invoke_function_command.h"

#include "model/edits/step_edits.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/preview/preview_pane.h"
#include "ui/queries/invocation_form.h"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>

namespace millrace::ui {
namespace {

class InvokedColumnDialog : public Dialog {
public:
    /// `apply` gets the column's name and the call.
    InvokedColumnDialog(const EditingSession& session, const QString& query, const InvokedColumn& start,
                        QWidget* parent, const std::function<void(const QString&, const Invocation&)>& apply)
        : Dialog(tr("Invoke custom function"), parent), name_(new QLineEdit(start.column)),
          form_(new InvocationForm(session.document.dataflow(), query, start.invocation)) {
        setDescription(tr("Adds a column with what the function gives for each row."));
        body()->addWidget(captioned(tr("New column name"), name_));
        body()->addWidget(form_, 1);
        connect(form_, &InvocationForm::functionChosen, this, [this, start](const QString& function) {
            if (!name_->isModified() && start.column == start.invocation.function) {
                name_->setText(function);
            }
        });
        onAccept([this, apply, start] {
            if (name_->text() != start.column || start.invocation.arguments.empty()) {
                checkFree(name_->text());
            }
            apply(name_->text(), form_->invocation());
        });
    }

    void setColumns(const QStringList& columns) {
        columns_ = columns;
        form_->setColumns(columns);
    }

    void findColumns(const EditingSession& session, const StepRef& input) {
        job_.start(
            [previewer = session.previewer, dataflow = session.document.dataflow(),
             input](const std::stop_token& stop) {
                return previewer.get().columnNames(dataflow, input.query, {input.step}, stop);
            },
            [this](const QStringList& columns) { setColumns(columns); });
    }

private:
    void checkFree(const QString& name) const {
        if (columns_.contains(name)) {
            throw Failure(tr("The table already has a column named “%1”.").arg(name));
        }
    }

    QLineEdit* name_;
    InvocationForm* form_;
    QStringList columns_;
    Job job_;
};

} // namespace

InvokeFunctionCommand::InvokeFunctionCommand(EditingSession& session, PreviewPane& preview)
    : session_(session), preview_(preview) {
    const auto reads = [this](const Query& query, const Step& step) {
        return readInvokedColumn(session_.document.dataflow(), query, step).has_value();
    };
    session.stepForms.push_back({reads, [this](const StepRef& place) { reopen(place); }});
    session.actions.bind(Command::InvokeFunction, this, [this] { add(); });
    const auto follow = [this] {
        const Preview* shown = preview_.shown();
        session_.actions[Command::InvokeFunction]->setEnabled(shown != nullptr &&
                                                              shown->shape == Preview::Shape::Table);
    };
    connect(&preview, &PreviewPane::shownChanged, this, follow);
    follow();
}

void InvokeFunctionCommand::add() {
    Document& document = session_.document;
    if (!document.applyDraft()) {
        return;
    }
    const std::vector<Query>& queries = document.dataflow().queries();
    const auto function = std::ranges::find(queries, Query::Role::Function, &Query::role);
    if (function == queries.end()) {
        emit document.editRefused(
            Failure(tr("The dataflow has no function yet. Query > Create function makes one from a query.")));
        return;
    }
    const StepRef at = document.selection();
    const auto apply = [&document, at](const QString& column, const Invocation& invocation) {
        Dataflow dataflow = document.dataflow();
        const QString input = at.step.isEmpty() ? dataflow.uniqueStepName(at.query, "Result") : at.step;
        dataflow = at.step.isEmpty() ? withResultAsStep(dataflow, at.query, input) : dataflow;
        const QString step = dataflow.uniqueStepName(at.query, "Invoked custom function");
        const QString text = stepText(dataflow, at.query, {input, column, invocation});
        document.edit(tr("Invoke custom function"), dataflow.withStepAfter(at.query, input, step, text),
                      StepRef{at.query, step});
    };
    auto* dialog =
        new InvokedColumnDialog(session_, at.query, {at.step, function->name, {function->name, {}}}, &preview_, apply);
    if (const Preview* shown = preview_.shown()) {
        QStringList columns;
        std::ranges::transform(shown->columns, std::back_inserter(columns), &PreviewColumn::name);
        dialog->setColumns(columns);
    } else {
        dialog->findColumns(session_, at);
    }
    dialog->open();
}

void InvokeFunctionCommand::reopen(const StepRef& place) {
    Document& document = session_.document;
    const Query& query = document.dataflow().query(place.query);
    const InvokedColumn start =
        readInvokedColumn(document.dataflow(), query, *std::ranges::find(query.steps, place.step, &Step::name)).value();
    const auto apply = [&document, place, start](const QString& column, const Invocation& invocation) {
        const QString text = stepText(document.dataflow(), place.query, {start.input, column, invocation});
        document.edit(tr("Edit step"), document.dataflow().withStepText(place.query, place.step, text), place);
    };
    auto* dialog = new InvokedColumnDialog(session_, place.query, start, &preview_, apply);
    dialog->findColumns(session_, {place.query, start.input});
    dialog->open();
}

} // namespace millrace::ui
