#pragma once

#include "ui/document/editing_session.h"
#include "ui/kit/jobs/job.h"

#include <QWidget>

namespace millrace::ui {

class Banner;
class CodeEditor;
class GlyphLabel;

/// The M above the preview: the selected step in a formula bar, or the whole query in the advanced editor.
class FormulaPane : public QWidget {
    Q_OBJECT

public:
    explicit FormulaPane(EditingSession& session);

    bool isAdvanced() const { return advanced_; }

    /// Applies the draft first, and stays as it is if that is rejected.
    void setAdvanced(bool advanced);

signals:
    void advancedChanged(bool advanced);

private:
    StepRef place() const;
    void showDocument();
    void showNames();
    void findColumns();
    void showDiagnostic();
    void showRejection(const Failure& failure);

    Document& document_;
    SharedPreviewer previewer_;
    GlyphLabel* glyph_;
    CodeEditor* editor_;
    QWidget* draftButtons_;
    Banner* problem_;
    bool advanced_ = false;
    bool columnsSought_ = false;
    Job columnsJob_;
};

} // namespace millrace::ui
