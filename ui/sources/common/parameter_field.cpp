#include "ui/sources/common/parameter_field.h"

#include "model/dataflow/parameter.h"
#include "model/m/printer.h"
#include "model/transforms/literals.h"
#include "ui/kit/theme/icons.h"

#include <QMenu>
#include <QToolButton>

namespace millrace::ui {

ParameterField::ParameterField(const Dataflow& dataflow) {
    for (const Query& query : dataflow.queries()) {
        const syntax::Expression* given = query.parameter ? query.parameter->value.get() : nullptr;
        const bool isText = given != nullptr && given->as<syntax::TextLiteral>() != nullptr;
        // A date's text would depend on the locale.
        if (isText || (given != nullptr && given->as<syntax::NumberLiteral>() != nullptr)) {
            const QString name = syntax::quoteIdentifier(query.name);
            choices_.insert(query.name, {typedText(*dataflow.document(), *given).value_or(QString()),
                                         isText ? name : "Text.From(" + name + ')'});
        }
    }
    if (choices_.isEmpty()) {
        return;
    }
    auto* menu = new QMenu(this);
    menu->addAction(icon({"pencil"}), tr("Type a value"), this, [this] { choose({}); });
    for (const QString& name : choices_.keys()) {
        menu->addAction(icon({"variable"}), QString(name).replace('&', "&&"), this, [this, name] { choose(name); });
    }
    QAction* button = addAction(icon({"variable", Tone::Accent}), TrailingPosition);
    button->setToolTip(tr("Use a parameter (Alt+Down)"));
    button->setShortcut(Qt::ALT | Qt::Key_Down);
    button->setShortcutContext(Qt::WidgetShortcut);
    findChild<QToolButton*>()->setAccessibleName(tr("Use a parameter"));
    connect(button, &QAction::triggered, this,
            [this, menu] { menu->popup(mapToGlobal(rect().bottomRight() - QPoint(menu->sizeHint().width(), 0))); });
}

QString ParameterField::value() const {
    return parameter_.isEmpty() ? text().trimmed() : choices_[parameter_].value;
}

QString ParameterField::m() const {
    return parameter_.isEmpty() ? syntax::quoteText(value()) : choices_[parameter_].m;
}

bool ParameterField::setM(const QString& m) {
    const transforms::Typed typed = transforms::typedFor(m.startsWith("Text.From(") ? m.section('(', 1).chopped(1) : m);
    if (typed.type == "text") {
        setTyped(typed.text);
    } else if (typed.type == "parameter" && choices_.contains(typed.text)) {
        parameter_ = typed.text;
        setReadOnly(true);
        setText(parameter_ + " (" + value() + ')');
        setCursorPosition(0);
    } else {
        return false;
    }
    return true;
}

void ParameterField::setTyped(const QString& text) {
    parameter_.clear();
    setReadOnly(false);
    setText(text);
}

void ParameterField::choose(const QString& parameter) {
    setM(parameter.isEmpty() ? syntax::quoteText(value()) : choices_[parameter].m);
    emit parameterChosen();
}

} // namespace millrace::ui
