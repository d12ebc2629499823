#include "ui/editor/formula_pane.h"

#include "ui/kit/code/code_editor.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/tool_button.h"

#include <QAction>
#include <QBoxLayout>
#include <QToolButton>

namespace millrace::ui {

FormulaPane::FormulaPane(EditingSession& session)
    : document_(session.document), previewer_(session.previewer), glyph_(new GlyphLabel({"square-function"})),
      editor_(new CodeEditor), draftButtons_(new QWidget), problem_(new Banner) {
    auto* apply = new QAction(icon({"check", Tone::Accent}), tr("Apply"), this);
    apply->setToolTip(tr("Apply (Ctrl+Enter)"));
    auto* discard = new QAction(icon({"x"}), tr("Discard"), this);
    discard->setToolTip(tr("Discard what was typed"));
    QBoxLayout* buttons = row(draftButtons_, 0, 2);
    for (QAction* action : {apply, discard}) {
        QToolButton* button = toolButton(action, Qt::ToolButtonIconOnly);
        button->setFixedSize(3 * gap, 20);
        buttons->addWidget(button);
    }
    glyph_->setFixedHeight(iconSize);

    auto* bar = new QWidget;
    bar->setObjectName("formula");
    QBoxLayout* barLayout = row(bar, gap);
    barLayout->setContentsMargins(2 * gap, gap, gap, gap);
    QBoxLayout* glyphColumn = column(nullptr);
    glyphColumn->addSpacing(2);
    glyphColumn->addWidget(glyph_, 0, Qt::AlignTop);
    barLayout->addLayout(glyphColumn);
    barLayout->addWidget(editor_, 1);
    barLayout->addWidget(draftButtons_, 0, Qt::AlignTop);
    QBoxLayout* layout = column(this);
    layout->addWidget(bar, 1);
    layout->addWidget(problem_);

    const auto discardDraft = [this] { document_.setDraft(std::nullopt); };
    connect(apply, &QAction::triggered, &document_, &Document::applyDraft);
    connect(discard, &QAction::triggered, this, discardDraft);
    connect(editor_, &CodeEditor::submitted, &document_, &Document::applyDraft);
    connect(editor_, &CodeEditor::escaped, this, discardDraft);
    connect(editor_, &CodeEditor::edited, this, [this] {
        document_.setDraft(Draft{place(), editor_->text()});
        findColumns();
    });
    connect(editor_, &CodeEditor::entered, this, &FormulaPane::findColumns);
    connect(editor_, &CodeEditor::checked, this, &FormulaPane::showDiagnostic);
    for (const auto signal : {&Document::changed, &Document::selectionChanged}) {
        connect(&document_, signal, this, &FormulaPane::showDocument);
        connect(&document_, signal, this, &FormulaPane::showNames);
    }
    connect(&document_, &Document::draftChanged, this, &FormulaPane::showDocument);
    connect(&document_, &Document::draftRejected, this, &FormulaPane::showRejection);
    showDocument();
    showNames();
}

void FormulaPane::setAdvanced(bool advanced) {
    if (document_.applyDraft()) {
        advanced_ = advanced;
        glyph_->setGlyph({advanced ? "code" : "square-function"});
        editor_->setFormulaMode(!advanced);
        showDocument();
        showNames();
        editor_->setFocus();
    }
    emit advancedChanged(advanced_);
}

StepRef FormulaPane::place() const {
    if (document_.draft()) {
        return document_.draft()->place;
    }
    return advanced_ ? StepRef{document_.selection().query, {}} : document_.selection();
}

void FormulaPane::showDocument() {
    const std::optional<Draft>& draft = document_.draft();
    editor_->setText(draft ? draft->text : document_.textAt(place()));
    editor_->setEnabled(document_.selectedQuery() != nullptr);
    draftButtons_->setEnabled(draft.has_value());
    if (!draft) {
        problem_->hide();
    }
}

void FormulaPane::showNames() {
    columnsJob_.cancel();
    columnsSought_ = false;
    editor_->setNames(completion::namesAt(document_.dataflow(), place().query, place().step));
}

/// Waits until the user comes to type, since a table's columns may depend on its data.
void FormulaPane::findColumns() {
    const Query* query = document_.dataflow().find(place().query);
    if (query == nullptr || std::exchange(columnsSought_, true)) {
        return;
    }
    QStringList steps;
    std::ranges::transform(query->steps, std::back_inserter(steps), &Step::name);
    if (const qsizetype at = steps.indexOf(place().step); at >= 0) {
        steps = {steps.value(at - 1, place().step), place().step}; // A step mostly names the columns of its input.
    }
    columnsJob_.start(
        [previewer = previewer_, dataflow = document_.dataflow(), name = query->name,
         steps](const std::stop_token& stop) { return previewer.get().columnNames(dataflow, name, steps, stop); },
        [this](const QStringList& columns) {
            completion::Names names = completion::namesAt(document_.dataflow(), place().query, place().step);
            names.columns = columns;
            editor_->setNames(names);
        });
}

/// What is wrong with M that was applied is for the preview to say.
void FormulaPane::showDiagnostic() {
    if (!document_.draft() || editor_->diagnostics().empty()) {
        problem_->hide();
        return;
    }
    const completion::Diagnostic& first = editor_->diagnostics().front();
    const Location at = syntax::locateInText(editor_->text(), first.offset, {});
    problem_->showError(tr("Line %1, column %2: %3").arg(at.line).arg(at.column).arg(first.message));
}

void FormulaPane::showRejection(const Failure& failure) {
    editor_->check();
    if (editor_->diagnostics().empty() || !editor_->diagnostics().front().unknownName.isEmpty()) {
        problem_->showError(failure.message());
    } else {
        editor_->moveCaret(editor_->diagnostics().front().offset);
    }
}

} // namespace millrace::ui
