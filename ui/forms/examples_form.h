#pragma once

#include "runtime/languages/examples/examples.h"
#include "ui/forms/form_context.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/jobs/job.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QTableWidget;
class QTableWidgetItem;

namespace millrace::ui {

class GlyphLabel;

/// Column from examples: the user types some results beside the first rows, and the others fill in.
class ExamplesForm : public Dialog {
public:
    ExamplesForm(const transforms::Transform& transform, const FormContext& context, const transforms::Values& values,
                 const ApplyForm& apply, QWidget* parent);

private:
    void fillRows(const FormContext& context);
    void takeExample(const QTableWidgetItem* item);
    void offer(std::vector<examples::Candidate> candidates);
    void showResults();

    /// What the other formulas give for a row, where that is something else.
    QStringList rivalsAt(int row) const;
    const examples::Candidate* chosen() const;

    examples::Request request_;
    std::vector<examples::Candidate> candidates_;
    QLineEdit* name_;
    QComboBox* formulas_;
    QTableWidget* rows_;
    QCheckBox* onlyDoubtful_;
    GlyphLabel* glyph_;
    QLabel* state_;
    Job job_;
};

} // namespace millrace::ui
