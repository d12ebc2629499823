#include "ui/queries/invocation_form.h"

#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/queries/parameters_dialog.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QScrollArea>

namespace millrace::ui {
namespace {

using Kind = Argument::Kind;

/// What is chosen stays chosen, also if it is not among the items.
void setItems(QComboBox& box, QStringList items, const QString& chosen) {
    if (!chosen.isEmpty() && !items.contains(chosen)) {
        items.prepend(chosen);
    }
    box.clear();
    box.addItems(items);
    box.setCurrentIndex(std::max(0, static_cast<int>(items.indexOf(chosen))));
}

syntax::Primitive typeOf(const syntax::Function::Parameter& parameter) {
    return parameter.type ? parameter.type->primitive : syntax::Primitive::Any;
}

Kind kindIn(const QComboBox& box) {
    return static_cast<Kind>(box.currentData().toInt());
}

} // namespace

InvocationForm::InvocationForm(Dataflow dataflow, QString within, const Invocation& start)
    : dataflow_(std::move(dataflow)), within_(std::move(within)), function_(new QComboBox),
      arguments_(new QScrollArea) {
    for (const Query& query : dataflow_.queries()) {
        if (query.role == Query::Role::Function) {
            function_->addItem(icon({"square-function"}), query.name);
        }
    }
    function_->setCurrentText(start.function);
    arguments_->setWidgetResizable(true);
    arguments_->setFrameShape(QFrame::NoFrame);
    arguments_->setFocusPolicy(Qt::NoFocus);
    QBoxLayout* layout = column(this, 0, 2 * gap);
    layout->addWidget(captioned(tr("Function"), function_));
    layout->addWidget(arguments_, 1);
    setMinimumWidth(56 * gap);
    connect(function_, &QComboBox::currentTextChanged, this, [this](const QString& function) {
        showArguments({});
        emit functionChosen(function);
    });
    showArguments(start.arguments);
}

void InvocationForm::setColumns(const QStringList& columns) {
    columns_ = columns;
    for (const Fields& fields : fields_) {
        setItems(*fields.column, columns, fields.column->currentText());
    }
}

Invocation InvocationForm::invocation() const {
    Invocation call{function_->currentText(), {}};
    for (const Fields& fields : fields_) {
        const Kind kind = kindIn(*fields.kind);
        const QComboBox* names = kind == Kind::Column ? fields.column : fields.query;
        if (kind != Kind::Value && names->currentIndex() < 0) {
            throw Failure(tr("%1: there is nothing of this kind to choose.").arg(fields.value->accessibleName()));
        }
        call.arguments.push_back({kind, kind == Kind::Value ? fields.value->text() : names->currentText()});
    }
    return call;
}

void InvocationForm::showArguments(const std::vector<Argument>& arguments) {
    fields_.clear();
    auto* page = new QWidget;
    setLook(page, "surface");
    QBoxLayout* layout = column(page, 0, 2 * gap);
    for (const syntax::Function::Parameter& parameter : parametersOfFunction(dataflow_, function_->currentText())) {
        const std::size_t at = fields_.size();
        layout->addWidget(addFields(parameter, at < arguments.size() ? arguments[at] : suggestion(parameter)));
    }
    if (fields_.empty()) {
        layout->addWidget(plainLabel(tr("This function takes no parameters."), "muted"));
    }
    layout->addStretch();
    arguments_->setWidget(page);
    arguments_->setMinimumHeight(std::min(page->sizeHint().height(), 36 * gap));
}

Argument InvocationForm::suggestion(const syntax::Function::Parameter& parameter) const {
    if (typeOf(parameter) == syntax::Primitive::Table) {
        return {Kind::Query, {}};
    }
    if (within_.isEmpty() || parameter.optional) {
        return {};
    }
    const auto namesake = std::ranges::find_if(
        columns_, [&](const QString& column) { return column.compare(parameter.name.text, Qt::CaseInsensitive) == 0; });
    return {Kind::Column, namesake == columns_.end() ? QString() : *namesake};
}

QWidget* InvocationForm::addFields(const syntax::Function::Parameter& parameter, const Argument& argument) {
    const QString& name = parameter.name.text;
    const auto textIf = [&argument](Kind kind) { return argument.kind == kind ? argument.text : QString(); };
    const Fields fields{new QComboBox, new QLineEdit(textIf(Kind::Value)), new QComboBox, new QComboBox};
    fields_.push_back(fields);

    fields.kind->setAccessibleName(tr("Kind of %1").arg(name));
    fields.kind->addItem(icon({"pencil"}), tr("Value"), static_cast<int>(Kind::Value));
    if (!within_.isEmpty()) {
        fields.kind->addItem(icon({"columns-3"}), tr("Column"), static_cast<int>(Kind::Column));
    }
    fields.kind->addItem(icon({"table-2"}), tr("Query"), static_cast<int>(Kind::Query));
    fields.kind->setCurrentIndex(fields.kind->findData(static_cast<int>(argument.kind)));
    fields.value->setPlaceholderText(exampleOf(typeOf(parameter)));
    QStringList queries;
    for (const Query& query : dataflow_.queries()) {
        if (query.role != Query::Role::DestinationTarget && query.name != within_ &&
            query.name != function_->currentText()) {
            queries << query.name;
        }
    }
    setItems(*fields.query, queries, textIf(Kind::Query));
    setItems(*fields.column, columns_, textIf(Kind::Column));

    auto* line = new QWidget;
    QBoxLayout* layout = row(line);
    layout->addWidget(fields.kind);
    for (QWidget* field : std::initializer_list<QWidget*>{fields.value, fields.column, fields.query}) {
        field->setAccessibleName(name);
        field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        layout->addWidget(field, 1);
    }
    const auto showKind = [fields] {
        fields.value->setVisible(kindIn(*fields.kind) == Kind::Value);
        fields.column->setVisible(kindIn(*fields.kind) == Kind::Column);
        fields.query->setVisible(kindIn(*fields.kind) == Kind::Query);
    };
    connect(fields.kind, &QComboBox::currentIndexChanged, line, showKind);
    showKind();
    const QString optional = parameter.optional ? tr(", optional") : QString();
    return captioned(name + " (" + syntax::spelling(typeOf(parameter)) + optional + ')', line);
}

} // namespace millrace::ui
