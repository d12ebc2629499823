#include "ui/queries/settings/folding_dialog.h"

#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QPlainTextEdit>
#include <QPushButton>

namespace millrace::ui {
namespace {

QBoxLayout* verdictRow(const Badge& badge) {
    QLabel* meaning = wrappedLabel(badge.meaning);
    meaning->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QBoxLayout* verdict = row(nullptr);
    verdict->addWidget(new GlyphLabel(badge.glyph.name.isEmpty() ? Glyph{"info"} : badge.glyph), 0, Qt::AlignTop);
    verdict->addWidget(meaning, 1);
    return verdict;
}

} // namespace

Badge foldingBadge(const StepExplanation& explanation) {
    const auto noted = [&](const QString& verdict) { return (verdict + ' ' + explanation.note).trimmed(); };
    switch (explanation.mode) {
    case StepExplanation::Mode::Folds:
        return {{"zap", Tone::Accent}, noted(Dialog::tr("Folds: the engine runs this step on all cores."))};
    case StepExplanation::Mode::RowWise:
        return {{"zap-off", Tone::Muted}, noted(Dialog::tr("Does not fold: %1").arg(explanation.reason))};
    case StepExplanation::Mode::Fails:
        return {{"circle-alert", Tone::Danger}, explanation.reason};
    case StepExplanation::Mode::NotATable:
        break;
    }
    return {{}, Dialog::tr("Gives no table, so there is nothing to fold.")};
}

Badge fastCopyBadge(const StepExplanation& explanation) {
    using enum fastcopy::Verdict::Light;
    switch (explanation.fastCopy.light) {
    case Green:
        return {{"fast-forward", Tone::Success}, Dialog::tr("Fast Copy can run this step.")};
    case Red:
        return {{"circle-minus", Tone::Warning}, Dialog::tr("Blocks Fast Copy. %1").arg(explanation.fastCopy.reason)};
    case Yellow:
        return {{"circle-pause", Tone::Faint}, explanation.fastCopy.reason};
    case None:
        break;
    }
    return {};
}

Badge clusterBadge(const StepExplanation& explanation) {
    if (!explanation.whyNotOnCluster) {
        return {};
    }
    return explanation.whyNotOnCluster->isEmpty()
               ? Badge{{"network", Tone::Accent}, Dialog::tr("The cluster can run it up to this step.")}
               : Badge{{"laptop", Tone::Warning},
                       Dialog::tr("The cluster cannot run it. %1").arg(*explanation.whyNotOnCluster)};
}

void openFoldingDialog(const StepExplanation& explanation, QAction* remedy, QWidget* parent) {
    auto* dialog = new Dialog(Dialog::tr("How this step runs"), parent);
    dialog->setDescription(explanation.step);
    dialog->offerOnlyClose();

    dialog->body()->addLayout(verdictRow(foldingBadge(explanation)));
    if (explanation.mode == StepExplanation::Mode::RowWise) {
        dialog->body()->addWidget(wrappedLabel(
            Dialog::tr("It runs row by row, with the same result. The steps after it can still fold."), "muted"));
    }
    for (const Badge& light : {clusterBadge(explanation), fastCopyBadge(explanation)}) {
        if (!light.meaning.isEmpty()) {
            dialog->body()->addLayout(verdictRow(light));
        }
    }
    if (remedy != nullptr) {
        auto* button = new QPushButton(remedy->icon(), ' ' + remedy->text());
        button->setAutoDefault(false);
        QObject::connect(button, &QPushButton::clicked, dialog, &QDialog::reject);
        QObject::connect(button, &QPushButton::clicked, remedy, &QAction::trigger);
        dialog->addToFooter(button);
    }
    if (!explanation.sql.isEmpty()) {
        auto* sql = new QPlainTextEdit(explanation.sql);
        sql->setReadOnly(true);
        sql->setFont(codeFont());
        dialog->body()->addWidget(captioned("SQL", sql), 1);
        auto* copy = new QPushButton(Dialog::tr("Copy SQL"));
        copy->setAutoDefault(false);
        QObject::connect(copy, &QPushButton::clicked, sql,
                         [sql] { QApplication::clipboard()->setText(sql->toPlainText()); });
        dialog->addToFooter(copy);
        dialog->resize(96 * gap, 60 * gap);
    }
    dialog->open();
}

} // namespace millrace::ui
