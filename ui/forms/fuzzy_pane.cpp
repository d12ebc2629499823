#include "ui/forms/fuzzy_pane.h"

#include "model/transforms/probes.h"
#include "model/wording.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/grid/text_table_view.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/notice.h"

#include <QGridLayout>
#include <QStackedWidget>

namespace millrace::ui {

FuzzyPane::FuzzyPane(const transforms::Transform& merge, const FieldEditorContext& editors,
                     const transforms::Values& values)
    : context_(editors.form), pages_(new QStackedWidget), matches_(new TextTableView(tr("Matches"))),
      notice_(new Notice) {
    auto* fields = new QGridLayout;
    fields->setHorizontalSpacing(2 * gap);
    fields->setVerticalSpacing(gap);
    for (int place = 0; const char* name : {"threshold", "synonyms", "ignoresCase", "best", "ignoresSpace", "scores"}) {
        const transforms::Field& field = *findField(merge.fields, name);
        FieldEditor* editor = makeEditor(field, field.label, editors);
        QWidget* frame = field.kind == transforms::Field::Kind::Flag ? editor : captioned(field.label, editor);
        fields->addWidget(frame, place / 2, place % 2);
        options_.add(field, editor, frame);
        connect(editor, &FieldEditor::edited, this, &FuzzyPane::edited);
        ++place;
    }
    options_.setValues(values);
    setLook(pages_, "boxed");
    pages_->addWidget(notice_);
    pages_->addWidget(matches_);
    pages_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QBoxLayout* layout = column(this, 0, gap);
    layout->addLayout(fields);
    layout->addWidget(pages_, 1);
    connect(&job_, &Job::slow, this, [this] { say(tr("Matching…"), true); });
    connect(&job_, &Job::failed, this, [this](const Failure& failure) { say(failure.message()); });
}

QString FuzzyPane::problem() const {
    const QString threshold = values()["threshold"].toString();
    const bool isOutside = threshold.isEmpty() || threshold.toDouble() < 0 || threshold.toDouble() > 1;
    return isOutside ? tr("The similarity is a number from 0 to 1, such as 0.8.") : QString();
}

void FuzzyPane::showMatches(const transforms::Values& merge) {
    constexpr int mostKeys = 2000;
    job_.cancel();
    if (merge.isEmpty() || !problem().isEmpty()) {
        return say(merge.isEmpty() ? tr("The matches will show here, with their similarity.") : problem());
    }
    job_.start([evaluator = context_.evaluator(), m = transforms::fuzzyMatchesProbe(merge)](
                   const std::stop_token& stop) { return evaluator.evaluate(m, mostKeys, stop); },
               [this](const Preview& matches) { present(matches); });
}

void FuzzyPane::present(const Preview& matches) {
    const auto cell = [rows = matches.rows](int row, int column) -> TextTable::Cell {
        const bool isMatch = rows[row][0].text == "true";
        const PreviewCell& value = rows[row][column + 1];
        const bool isNull = value.kind == PreviewCell::Kind::Null;
        switch (column) {
        case 0:
            return {.text = shownText(value),
                    .glyph = isMatch ? Glyph{"check", Tone::Success} : Glyph{"triangle-alert", Tone::Warning}};
        case 1:
            return {countText(value.text.toLongLong()), value.text.toDouble()};
        case 2:
            return {.text = isMatch  ? shownText(value)
                            : isNull ? tr("None")
                                     : tr("None; nearest is %1").arg(shownText(value)),
                    .tone = isMatch ? Tone::Text : Tone::Warning};
        default:
            return {isNull ? QString() : QString::number(value.text.toDouble(), 'f', 2), value.text.toDouble()};
        }
    };
    matches_->setTable(
        {{{tr("First table"), 20}, {tr("Rows"), 7, true}, {tr("Match"), 27}, {tr("Similarity"), 9, true}},
         int(matches.rows.size()),
         cell});
    pages_->setCurrentWidget(matches_);
}

void FuzzyPane::say(const QString& text, bool busy) {
    notice_->present({.text = text, .busy = busy});
    pages_->setCurrentWidget(notice_);
}

} // namespace millrace::ui
