#include "model/m/printer.h"
#include "model/transforms/literals.h"
#include "ui/forms/field_editor.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/combo_box.h"
#include "ui/kit/widgets/tool_button.h"

#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QStandardItemModel>
#include <QToolButton>

namespace millrace::ui {
namespace {

using transforms::Field;

QString exampleOf(const QString& type) {
    static const QHash<QString, QString> examples{
        {"date", "YYYY-MM-DD"}, {"datetime", "YYYY-MM-DD hh:mm"}, {"datetimezone", "YYYY-MM-DD hh:mm +00:00"},
        {"time", "hh:mm"},      {"duration", "d.hh:mm:ss"},       {"logical", "true or false"},
    };
    return examples.value(type, transforms::isOfKind(transforms::ColumnKind::Text, type) ? "Text, or null" : "null");
}

/// A typed value, a column of the row or a parameter. A button at its left chooses which.
class LiteralEditor : public FieldEditor {
public:
    LiteralEditor(const Field& field, const QString& name, const FieldEditorContext& context)
        : field_(field), context_(context), text_(new QLineEdit), columns_(comboBox()), parameters_(comboBox()),
          kindAction_(new QAction(this)) {
        columns_->setModel(context.columns);
        for (const transforms::Named& parameter : context.parameters) {
            parameters_->addItem(parameter.name, parameter.m);
        }
        auto* menu = new QMenu(this);
        offer(*menu, Kind::Value, tr("Enter a value"), true);
        offer(*menu, Kind::Text, tr("Enter text, taken as it is"), true);
        offer(*menu, Kind::Column, tr("Select a column"), field.inRow);
        offer(*menu, Kind::Parameter, tr("Select a parameter"), !context.parameters.empty());
        kindAction_->setMenu(menu);
        kindAction_->setToolTip(tr("Choose between a value, a column and a parameter"));
        QToolButton* button = toolButton(kindAction_, Qt::ToolButtonIconOnly);
        setLook(button, "kind");
        place(button, tr("Kind of %1").arg(name), 0);
        for (QWidget* control : std::initializer_list<QWidget*>{text_, columns_, parameters_}) {
            place(control, name);
        }
        connect(text_, &QLineEdit::textEdited, this, &LiteralEditor::edit);
        connect(columns_, &QComboBox::activated, this, &LiteralEditor::edit);
        connect(parameters_, &QComboBox::activated, this, &LiteralEditor::edit);
        setKind(Kind::Value);
    }

    QVariant value() const override { return problem().isEmpty() ? literal() : QString(); }

    QString problem() const override {
        try {
            literal();
            return {};
        } catch (const Failure& failure) {
            return failure.message();
        }
    }

    void setValue(const QVariant& value) override {
        given_ = value.toString();
        const transforms::Typed typed = transforms::typedFor(given_);
        if (typed.type == "column") {
            select(*columns_, typed.text);
        } else if (typed.type == "parameter") {
            select(*parameters_, typed.text);
        } else {
            text_->setText(typed.type.isEmpty() ? given_ : typed.text);
            const bool onText = transforms::isOfKind(transforms::ColumnKind::Text, type_);
            const bool misread = typed.type == "text" && (!onText || transforms::literalFor(typed.text, type_) !=
                                                                         syntax::quoteText(typed.text));
            setKind(misread ? Kind::Text : Kind::Value);
        }
    }

    void follow(const transforms::Values& siblings) override {
        const QString type = field_.type == "column" ? context_.columnType(siblings) : field_.type;
        if (std::exchange(type_, type) != type) {
            given_.clear();
            setKind(kind_);
        }
    }

private:
    enum class Kind : std::uint8_t { Value, Text, Column, Parameter };

    static QIcon iconOf(Kind kind) {
        return icon({QStringList{"pencil", "quote", "columns-2", "variable"}.at(static_cast<int>(kind))});
    }

    void offer(QMenu& menu, Kind kind, const QString& text, bool possible) {
        menu.addAction(iconOf(kind), text, this,
                       [this, kind] {
                           setKind(kind);
                           setFocus();
                           edit();
                       })
            ->setEnabled(possible);
    }

    void setKind(Kind kind) {
        kind_ = kind;
        QWidget* shown = kind == Kind::Column      ? columns_
                         : kind == Kind::Parameter ? parameters_
                                                   : static_cast<QWidget*>(text_);
        for (QWidget* control : std::initializer_list<QWidget*>{text_, columns_, parameters_}) {
            control->setVisible(control == shown);
        }
        setFocusProxy(shown);
        kindAction_->setIcon(iconOf(kind));
        text_->setPlaceholderText(kind == Kind::Text ? tr("Empty text") : isOperand() ? QString() : exampleOf(type_));
    }

    void select(QComboBox& box, const QString& name) {
        if (box.findText(name) < 0) {
            box.addItem(name, given_);
        }
        box.setCurrentIndex(box.findText(name));
        setKind(&box == columns_ ? Kind::Column : Kind::Parameter);
    }

    void edit() {
        given_.clear();
        emit edited();
    }

    /// Arithmetic with null is never what was meant.
    bool isOperand() const { return field_.type == "number"; }

    QString literal() const {
        if (!given_.isEmpty()) {
            return given_;
        }
        switch (kind_) {
        case Kind::Text:
            return syntax::quoteText(text_->text());
        case Kind::Column:
            return '[' + syntax::quoteFieldName(columns_->currentText()) + ']';
        case Kind::Parameter:
            return parameters_->currentData().toString();
        default:
            return isOperand() && text_->text().isEmpty() ? QString() : transforms::literalFor(text_->text(), type_);
        }
    }

    const Field& field_;
    const FieldEditorContext& context_;
    QLineEdit* text_;
    QComboBox* columns_;
    QComboBox* parameters_;
    QAction* kindAction_;
    Kind kind_ = Kind::Value;
    QString type_;
    QString given_; ///< The M as the step has it, which holds until it is edited.
};

} // namespace

FieldEditor* makeLiteralEditor(const Field& field, const QString& name, const FieldEditorContext& context) {
    return new LiteralEditor(field, name, context);
}

} // namespace millrace::ui
