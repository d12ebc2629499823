#pragma once

#include "ui/forms/field_editor.h"
#include "ui/kit/dialogs/dialog.h"

namespace millrace::ui {

class SplitPartCounter;

/// The form of a transform, made from its fields. It shows those that the M of the moment uses.
class StepForm : public Dialog {
public:
    StepForm(const transforms::Transform& transform, FormContext context, const transforms::Values& values,
             const ApplyForm& apply, QWidget* parent);

    /// OK then leaves the step as its author wrote it, unless something was edited.
    void keepUnlessEdited() { original_ = values_; }

protected:
    bool event(QEvent* event) override;

private:
    void revise();
    void takePieces(qint64 most);

    const transforms::Transform& transform_;
    FormContext context_;
    FieldEditorContext editors_;
    FieldGroup group_;
    transforms::Values values_;
    std::optional<transforms::Values> original_;
    SplitPartCounter* pieces_ = nullptr; ///< Only of a split.
    int fittedHeight_ = 0;
};

} // namespace millrace::ui
