#include "ui/options/locale_page.h"

#include "model/dataflow/metadata.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/combo_box.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QComboBox>

namespace millrace::ui {

LocalePage::LocalePage(const Dataflow& dataflow) : culture_(comboBox()) {
    addCultures(*culture_);
    if (culture_->findData(dataflow.culture()) < 0) {
        culture_->addItem(dataflow.culture(), dataflow.culture());
    }
    culture_->setCurrentIndex(culture_->findData(dataflow.culture()));
    culture_->setMaximumWidth(44 * gap);

    QBoxLayout* layout = column(this, 0, gap);
    layout->addWidget(plainLabel(tr("Locale"), "heading"));
    layout->addSpacing(gap / 2);
    layout->addWidget(captioned(tr("Locale of the dataflow"), culture_));
    layout->addWidget(
        wrappedLabel(tr("It says how text is read as a number or a date, and how those are written as text. 03/04/2026 "
                        "is in March for the United "
                        "States, and in April for the United Kingdom. A step that names a locale keeps its own."),
                     "muted"));
    layout->addStretch(1);
}

Dataflow LocalePage::appliedTo(const Dataflow& dataflow) const {
    return dataflow.withMetadata(dataflow.metadata().withCulture(culture_->currentData().toString()));
}

} // namespace millrace::ui
