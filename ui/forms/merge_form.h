#pragma once

#include "ui/forms/field_editor.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/jobs/job.h"

class QButtonGroup;
class QCheckBox;
class QStackedWidget;

namespace millrace::ui {

class ElidedLabel;
class FuzzyPane;
class GlyphLabel;
class Notice;
class PreviewGrid;

/// Picks the keys of a merge on the previews of both tables, and counts the rows that match as they are picked.
class MergeForm : public Dialog {
public:
    MergeForm(const transforms::Transform& transform, FormContext context, const transforms::Values& values,
              const ApplyForm& apply, QWidget* parent);

private:
    QWidget* makeKinds();
    transforms::Values values() const;
    void loadOther(const QStringList& keys);
    void proposeKeys();
    void showFuzzy();
    void countMatches();
    void showCounts(const Preview& counts);
    void say(const Glyph& glyph, const QString& text);

    const transforms::Transform& transform_;
    FormContext context_;
    FieldEditorContext editors_;
    transforms::Values given_;
    PreviewGrid* grid_;
    FieldEditor* other_;
    QStackedWidget* otherPane_;
    PreviewGrid* otherGrid_;
    Notice* notice_;
    ElidedLabel* keys_;
    QButtonGroup* kinds_;
    GlyphLabel* matchGlyph_;
    QLabel* matches_;
    QCheckBox* isFuzzy_;
    FuzzyPane* fuzzy_;
    bool proposing_ = true; ///< Until the user picks in the second table, its keys follow those of the first by name.
    Job loading_;
    Job counting_;
};

} // namespace millrace::ui
