#include "ui/runs/details/changes_pane.h"

#include "ui/kit/grid/text_table_view.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QEvent>
#include <QPlainTextEdit>
#include <QSplitter>

namespace millrace::ui {

ChangesPane::ChangesPane()
    : queries_(new TextTableView(tr("Change per query"))), steps_(new TextTableView(tr("Change per step"))),
      differences_(new QPlainTextEdit) {
    const QString title = tr("Settings and M that differed");
    differences_->setAccessibleName(title);
    differences_->setReadOnly(true);
    differences_->setFont(codeFont());
    auto* lower = new QWidget;
    QBoxLayout* layout = column(lower, gap + 4, gap);
    layout->addWidget(plainLabel(title, "caption"));
    layout->addWidget(differences_);
    QSplitter* parts = splitter(Qt::Vertical);
    parts->addWidget(queries_);
    parts->addWidget(steps_);
    parts->addWidget(lower);
    parts->setSizes({330, 330, 340});
    column(this)->addWidget(parts);
}

void ChangesPane::present(const Timeline& timeline, const ComparisonPtr& comparison) {
    queries_->setTable(queryChangesTable(timeline, comparison));
    steps_->setTable(stepChangesTable(timeline, comparison));
    steps_->setVisible(!comparison->steps.empty());
    const ComparisonPtr last = std::exchange(comparison_, comparison);
    if (!last || last->settings != comparison->settings || last->edits != comparison->edits) {
        writeDifferences();
    }
}

void ChangesPane::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange && comparison_) {
        writeDifferences();
    }
    QWidget::changeEvent(event);
}

void ChangesPane::writeDifferences() {
    differences_->clear();
    QTextCursor cursor(differences_->document());
    const auto write = [&](const QString& line, Tone tone) {
        QTextCharFormat format;
        format.setForeground(color(tone));
        cursor.insertText((cursor.atStart() ? "" : "\n") + line, format);
    };
    cursor.beginEditBlock();
    for (const auto& [query, name, before, after] : comparison_->settings) {
        write((query.isEmpty() ? name : query + ": " + name) + ": " + before + " → " + after, Tone::Text);
    }
    for (const auto& [query, lines] : comparison_->edits) {
        write((cursor.atStart() ? "" : "\n") + query, Tone::Text);
        for (const QString& line : lines) {
            write(line, line.startsWith('+') ? Tone::Success : Tone::Danger);
        }
    }
    if (cursor.atStart()) {
        write(tr("None."), Tone::Muted);
    }
    cursor.endEditBlock();
    differences_->moveCursor(QTextCursor::Start);
}

} // namespace millrace::ui
