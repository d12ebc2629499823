#pragma once

#include "ui/forms/form_context.h"

#include <QWidget>

class QStandardItemModel;

namespace millrace::ui {

/// What the editors of one form share. It is the form's, and outlives them.
struct FieldEditorContext {
    FieldEditorContext(const FormContext& context, QWidget& dialog);

    /// The type of the values in the column that `siblings` are about.
    QString columnType(const transforms::Values& siblings) const;

    const FormContext& form;
    QStandardItemModel* columns;      ///< One model for every box, since a form may have hundreds of both.
    QStandardItemModel* innerColumns; ///< Those of the tables in the form's column.
    std::vector<transforms::Named> parameters;
};

/// The control of one field.
class FieldEditor : public QWidget {
    Q_OBJECT

public:
    virtual QVariant value() const = 0;

    /// Does not count as an edit.
    virtual void setValue(const QVariant& value) = 0;

    /// Adapts to the values of the fields beside it.
    virtual void follow(const transforms::Values& /*siblings*/) {}

    /// Hides the parts of it that are not in `Written::used`.
    virtual void showUsed(const QVariant& /*used*/) {}

    /// What is wrong with the typed text, which `value` then leaves out.
    virtual QString problem() const { return {}; }

signals:
    void edited();

protected:
    /// Adds a control to the right. The first takes the focus.
    void place(QWidget* control, const QString& accessibleName, int stretch = 1);
};

/// `name` is what a screen reader calls it.
FieldEditor* makeEditor(const transforms::Field& field, const QString& name, const FieldEditorContext& context);
FieldEditor* makeLiteralEditor(const transforms::Field& field, const QString& name, const FieldEditorContext& context);
FieldEditor* makeRowsEditor(const transforms::Field& field, const FieldEditorContext& context);
FieldEditor* makeColumnsEditor(const transforms::Field& field, const FieldEditorContext& context);
FieldEditor* makeFormulaEditor(const transforms::Field& field, const FieldEditorContext& context);

/// The editors of a form or of one of its rows. The values of fields without an editor pass through it.
class FieldGroup {
public:
    /// `frame` is the editor, or the editor with its caption.
    void add(const transforms::Field& field, FieldEditor* editor, QWidget* frame);

    transforms::Values values() const;
    void setValues(const transforms::Values& values);

    /// Lets the editors adapt to an edit.
    void follow();
    void showUsed(const transforms::Values& used);
    QString problem() const;

private:
    struct Member {
        const transforms::Field* field;
        FieldEditor* editor;
        QWidget* frame;
    };

    std::vector<Member> members_;
    transforms::Values given_;
};

} // namespace millrace::ui
