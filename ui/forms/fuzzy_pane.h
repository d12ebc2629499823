#pragma once

#include "ui/forms/field_editor.h"
#include "ui/kit/jobs/job.h"

class QStackedWidget;

namespace millrace::ui {

class Notice;
class TextTableView;

/// The options of a fuzzy merge, over what they make of each key: its best match and their similarity, or that it has
/// none.
class FuzzyPane : public QWidget {
    Q_OBJECT

public:
    FuzzyPane(const transforms::Transform& merge, const FieldEditorContext& editors, const transforms::Values& values);

    /// Those that it was given, with its options as they are now.
    transforms::Values values() const { return options_.values(); }

    /// What is wrong with the options, if anything is.
    QString problem() const;

    /// No values stand for keys that are not chosen yet.
    void showMatches(const transforms::Values& merge);

signals:
    void edited();

private:
    void present(const Preview& matches);
    void say(const QString& text, bool busy = false);

    const FormContext& context_;
    FieldGroup options_;
    QStackedWidget* pages_;
    TextTableView* matches_;
    Notice* notice_;
    Job job_;
};

} // namespace millrace::ui
