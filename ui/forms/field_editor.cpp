#include "ui/forms/field_editor.h"

#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QStandardItemModel>

namespace millrace::ui {

using transforms::Values;

FieldEditorContext::FieldEditorContext(const FormContext& context, QWidget& dialog)
    : form(context), columns(new QStandardItemModel(&dialog)), innerColumns(new QStandardItemModel(&dialog)),
      parameters(context.insertion.named(Query::Role::Parameter)) {
    for (const QString& name : form.sample.columns) {
        columns->appendRow(new QStandardItem(icon(typeGlyph(form.sample.typeOf(name))), name));
    }
    for (const QString& name : form.sample.inner.names) {
        innerColumns->appendRow(new QStandardItem(icon(typeGlyph(form.sample.inner.types.value(name))), name));
    }
}

QString FieldEditorContext::columnType(const Values& siblings) const {
    QStringList types = siblings.value("column", siblings["columns"]).toStringList();
    std::ranges::transform(types, types.begin(), [&](const QString& name) { return form.sample.typeOfValues(name); });
    types.replaceInStrings("Int64.Type", "number");
    types.removeDuplicates();
    return types.size() == 1 ? types.front() : "any";
}

void FieldEditor::place(QWidget* control, const QString& accessibleName, int stretch) {
    if (layout() == nullptr) {
        row(this, 0, gap / 2);
        setFocusProxy(control);
    }
    control->setAccessibleName(accessibleName);
    static_cast<QBoxLayout*>(layout())->addWidget(control, stretch);
}

void FieldGroup::add(const transforms::Field& field, FieldEditor* editor, QWidget* frame) {
    members_.push_back({&field, editor, frame});
}

Values FieldGroup::values() const {
    Values values = given_;
    for (const Member& member : members_) {
        values[member.field->name] = member.editor->value();
    }
    return values;
}

void FieldGroup::setValues(const Values& values) {
    const bool first = std::exchange(given_, values).isEmpty();
    for (const Member& member : members_) {
        const QVariant value = values.value(member.field->name, member.field->initial);
        member.editor->follow(values);
        if (first || value != member.editor->value()) {
            member.editor->setValue(value);
        }
    }
    follow();
}

void FieldGroup::follow() {
    const Values siblings = values();
    for (const Member& member : members_) {
        member.editor->follow(siblings);
    }
}

void FieldGroup::showUsed(const Values& used) {
    for (const auto& [field, editor, frame] : members_) {
        frame->setVisible(field->advisory || used.contains(field->name));
        editor->showUsed(used[field->name]);
    }
}

QString FieldGroup::problem() const {
    for (const Member& member : members_) {
        if (const QString text = member.editor->problem(); !text.isEmpty() && !member.frame->isHidden()) {
            return text;
        }
    }
    return {};
}

} // namespace millrace::ui
