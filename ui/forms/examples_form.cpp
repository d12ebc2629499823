#include "ui/forms/examples_form.h"

#include "model/wording.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/combo_box.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/table_style.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>

namespace millrace::ui {
namespace {

constexpr int mostRows = 200;
constexpr qsizetype mostColumns = 30;

} // namespace

ExamplesForm::ExamplesForm(const transforms::Transform& transform, const FormContext& context,
                           const transforms::Values& values, const ApplyForm& apply, QWidget* parent)
    : Dialog(transform.heading(), parent), name_(new QLineEdit(values["name"].toString())), formulas_(comboBox()),
      rows_(new QTableWidget), onlyDoubtful_(new QCheckBox(tr("Only the rows in doubt"))), glyph_(new GlyphLabel),
      state_(plainLabel({})) {
    setDescription(
        tr("Type the result that you want for a row or two, in the first column. Type over any that comes out wrong."));
    formulas_->setPlaceholderText(tr("None yet"));
    formulas_->setFont(codeFont());
    name_->setFixedSize(26 * gap, 4 * gap);
    formulas_->setFixedHeight(4 * gap);
    styleAsTable(*rows_, tr("Examples"));
    setLook(rows_, "boxed");
    rows_->setSelectionMode(QAbstractItemView::SingleSelection);
    rows_->setSelectionBehavior(QAbstractItemView::SelectItems);
    rows_->setEditTriggers(QAbstractItemView::EditTriggers(QAbstractItemView::AllEditTriggers)
                               .setFlag(QAbstractItemView::CurrentChanged, false));
    rows_->setTabKeyNavigation(false);
    fillRows(context);

    QBoxLayout* fields = row(nullptr, 0, 2 * gap);
    fields->addWidget(captioned(tr("New column name"), name_));
    fields->addWidget(captioned(tr("Formula"), formulas_), 1);
    QBoxLayout* status = row(nullptr);
    status->addWidget(glyph_);
    status->addWidget(state_, 1);
    status->addWidget(onlyDoubtful_);
    body()->setSpacing(gap);
    body()->addLayout(fields);
    body()->addWidget(rows_, 1);
    body()->addLayout(status);
    resize(124 * gap, 78 * gap);

    connect(rows_, &QTableWidget::itemChanged, this, &ExamplesForm::takeExample);
    connect(formulas_, &QComboBox::activated, this, &ExamplesForm::showResults);
    connect(onlyDoubtful_, &QCheckBox::toggled, this, &ExamplesForm::showResults);
    connect(name_, &QLineEdit::textChanged, this,
            [this](const QString& text) { rows_->horizontalHeaderItem(0)->setText(text); });
    connect(&job_, &Job::failed, this, [this](const Failure& failure) { showError(failure.message()); });
    onAccept([this, &transform, sample = context.sample, values, apply] {
        transforms::Values entered = values;
        entered.insert({{"name", name_->text()},
                        {"formula", chosen()->formula},
                        {"type", transforms::dataTypeNamed(chosen()->type).label}});
        apply(transform.finish(entered, sample));
    });
    offer({});
    rows_->setCurrentCell(0, 0);
    rows_->setFocus();
}

/// The selected columns come first, so they are among those that are searched, and win a tie.
void ExamplesForm::fillRows(const FormContext& context) {
    const transforms::Sample& sample = context.sample;
    request_.culture = context.insertion.dataflow.culture();
    request_.columns = sample.selected + sample.columns;
    request_.columns.removeDuplicates();
    request_.columns = request_.columns.mid(0, mostColumns);
    rows_->setColumnCount(int(request_.columns.size()) + 1);
    rows_->setRowCount(std::min(int(context.preview->rows.size()), mostRows));
    rows_->setHorizontalHeaderLabels(QStringList(name_->text()) + request_.columns);
    rows_->horizontalHeaderItem(0)->setIcon(icon({"pencil", Tone::Accent}));
    rows_->horizontalHeader()->setDefaultSectionSize(18 * gap);
    rows_->setColumnWidth(0, 26 * gap);
    for (int at = 0; at < rows_->rowCount(); ++at) {
        QStringList& literals = request_.rows.emplace_back();
        rows_->setItem(at, 0, new QTableWidgetItem);
        rows_->item(at, 0)->setBackground(color(Tone::Hover));
        for (const QString& name : request_.columns) {
            const PreviewCell& cell = context.preview->rows[at][sample.columns.indexOf(name)];
            literals << cell.literal;
            auto* item = new QTableWidgetItem(shownText(cell));
            item->setFlags(Qt::ItemIsEnabled);
            item->setFont(fontOf(cell));
            rows_->setItem(at, int(literals.size()), item);
        }
    }
}

void ExamplesForm::takeExample(const QTableWidgetItem* item) {
    if (item->text().isEmpty()) {
        request_.results.remove(item->row());
    } else {
        request_.results.insert(item->row(), item->text());
    }
    okButton()->setEnabled(false);
    showError({});
    job_.start([request = request_](const std::stop_token& stop) { return examples::findFormulas(request, stop); },
               [this](std::vector<examples::Candidate> candidates) { offer(std::move(candidates)); });
}

void ExamplesForm::offer(std::vector<examples::Candidate> candidates) {
    candidates_ = std::move(candidates);
    formulas_->clear();
    for (const examples::Candidate& candidate : candidates_) {
        formulas_->addItem(candidate.formula);
    }
    formulas_->setCurrentIndex(0);
    formulas_->setEnabled(!candidates_.empty());
    okButton()->setEnabled(!candidates_.empty());
    showResults();
}

const examples::Candidate* ExamplesForm::chosen() const {
    return candidates_.empty() ? nullptr : &candidates_.at(formulas_->currentIndex());
}

QStringList ExamplesForm::rivalsAt(int row) const {
    QStringList rivals;
    for (const examples::Candidate& candidate : candidates_) {
        if (candidate.results[row] != chosen()->results[row]) {
            rivals << candidate.results[row].value_or(tr("an error"));
        }
    }
    rivals.removeDuplicates();
    return rivals;
}

void ExamplesForm::showResults() {
    const QSignalBlocker notTheUsers(rows_);
    int doubtful = 0;
    int failing = 0;
    for (int at = 0; at < rows_->rowCount(); ++at) {
        QTableWidgetItem* item = rows_->item(at, 0);
        const bool isTyped = request_.results.contains(at);
        const std::optional<QString> result = isTyped               ? request_.results[at]
                                              : chosen() != nullptr ? chosen()->results[at]
                                                                    : QString();
        const QStringList rivals = rivalsAt(at);
        QFont look = font();
        look.setWeight(isTyped ? QFont::DemiBold : QFont::Normal);
        item->setFont(look);
        // Not the cell that is being typed in, whose editor would take the text.
        if (!rows_->isPersistentEditorOpen(item)) {
            item->setText(result.value_or(tr("Error")));
        }
        item->setForeground(color(!result ? Tone::Danger : isTyped ? Tone::Text : Tone::Muted));
        item->setIcon(rivals.isEmpty() ? QIcon() : icon({"triangle-alert", Tone::Warning}));
        item->setToolTip(rivals.isEmpty() ? QString()
                                          : plainToolTip(tr("Another formula gives %1").arg(rivals.join(tr(", or ")))));
        rows_->setRowHidden(at, onlyDoubtful_->isChecked() && rivals.isEmpty() && result && !isTyped);
        doubtful += rivals.isEmpty() ? 0 : 1;
        failing += result ? 0 : 1;
    }
    formulas_->setToolTip(plainToolTip(formulas_->currentText()));
    const auto say = [this](const Glyph& glyph, const QString& text) {
        glyph_->setGlyph(glyph);
        state_->setText(text);
    };
    if (request_.results.isEmpty()) {
        say({"info"}, tr("Type numbers and dates as the grid shows them."));
    } else if (candidates_.empty()) {
        say({"triangle-alert", Tone::Warning},
            tr("No formula gives these results. Check them, or write a custom column."));
    } else if (failing > 0) {
        say({"circle-alert", Tone::Danger},
            tr("The formula fails in %1. Type the result of one.").arg(countText(failing, "row", "rows")));
    } else if (doubtful > 0) {
        say({"triangle-alert", Tone::Warning},
            tr("Other formulas fit too, and differ in %1. Check those, or type the result of one.")
                .arg(countText(doubtful, "marked row", "marked rows")));
    } else {
        say({"circle-check", Tone::Success},
            tr("The formulas that fit agree on these %1.").arg(countText(rows_->rowCount(), "row", "rows")));
    }
}

} // namespace millrace::ui
