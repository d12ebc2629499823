#include "ui/options/options_dialog.h"

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/options/history_page.h"
#include "ui/options/locale_page.h"
#include "ui/options/scale_page.h"
#include "ui/options/staging_page.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>

namespace millrace::ui {

OptionsDialog::OptionsDialog(const Dataflow& dataflow, const MeasureContext& measureContext, QWidget* parent)
    : QDialog(parent), scale_(new ScalePage(dataflow, measureContext)), history_(new HistoryPage(dataflow)),
      locale_(new LocalePage(dataflow)) {
    setWindowTitle(tr("Options for %1").arg(dataflow.name()));
    resize(100 * gap, 84 * gap);

    auto* topics = new RowList(tr("Topics"));
    topics->setRows({{.key = "scale", .glyph = {"gauge"}, .text = tr("Scale")},
                     {.key = "staging", .glyph = {"layers"}, .text = tr("Staging")},
                     {.key = "history", .glyph = {"history"}, .text = tr("History")},
                     {.key = "locale", .glyph = {"languages"}, .text = tr("Locale")}});
    auto* pages = new QStackedWidget;
    pages->addWidget(scale_);
    pages->addWidget(new StagingPage(dataflow.workspace()));
    pages->addWidget(history_);
    pages->addWidget(locale_);
    connect(topics, &RowList::chosen, pages, [topics, pages] { pages->setCurrentIndex(topics->currentIndex().row()); });
    topics->setCurrentKey("scale");
    topics->setFixedWidth(20 * gap);
    QBoxLayout* side = column(nullptr);
    side->addSpacing(gap);
    side->addWidget(paneTitle(tr("Options")));
    side->addWidget(topics);

    auto* confirm = new QPushButton(tr("OK"));
    confirm->setObjectName("ok");
    confirm->setDefault(true);
    confirm->setMinimumWidth(10 * gap);
    setLook(confirm, "primary");
    auto* cancel = new QPushButton(tr("Cancel"));
    connect(confirm, &QPushButton::clicked, this, [this, topics, pages] {
        if (scale_->check()) {
            return accept();
        }
        topics->setCurrentKey("scale");
        pages->setCurrentWidget(scale_);
    });
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    QBoxLayout* buttons = row(nullptr);
    buttons->addStretch();
    buttons->addWidget(confirm);
    buttons->addWidget(cancel);

    auto* surface = new QWidget;
    setLook(surface, "surface");
    QBoxLayout* content = column(surface, 3 * gap, gap);
    content->addWidget(pages, 1);
    content->addLayout(buttons);

    QBoxLayout* layout = row(this, 0, 0);
    layout->addLayout(side);
    layout->addWidget(surface, 1);
    scale_->setFocus();
}

Dataflow OptionsDialog::appliedTo(const Dataflow& dataflow) const {
    return locale_->appliedTo(history_->appliedTo(scale_->appliedTo(dataflow)));
}

} // namespace millrace::ui
