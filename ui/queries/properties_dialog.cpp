#include "ui/queries/properties_dialog.h"

#include "model/edits/query_edits.h"
#include "model/edits/step_edits.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/theme/theme.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace millrace::ui {

void openPropertiesDialog(Document& document, const StepRef& place, QWidget* parent) {
    const bool isStep = !place.step.isEmpty();
    const Dataflow& opened = document.dataflow();
    auto* dialog = new Dialog(isStep ? Dialog::tr("Step properties") : Dialog::tr("Query properties"), parent);
    auto* name = new QLineEdit(isStep ? place.step : place.query);
    auto* description = new QPlainTextEdit(isStep ? stepDescriptions(opened, place.query).value(place.step)
                                                  : opened.query(place.query).description);
    description->setTabChangesFocus(true);
    description->setFixedHeight(14 * gap);
    setLook(description, "boxed");
    dialog->setDescription(Dialog::tr("The description shows when the pointer rests on it."));
    dialog->body()->addWidget(captioned(Dialog::tr("Name"), name));
    dialog->body()->addWidget(captioned(Dialog::tr("Description"), description));
    description->setFocus();
    dialog->onAccept([&document, place, isStep, name, description] {
        const QString text = description->toPlainText().trimmed();
        const QString wanted = name->text().trimmed();
        const Dataflow& dataflow = document.dataflow();
        document.edit(Dialog::tr("Change properties"),
                      isStep ? withStepRenamed(withStepDescription(dataflow, place.query, place.step, text),
                                               place.query, place.step, wanted)
                             : withQueryRenamed(withQueryDescription(dataflow, place.query, text), place.query, wanted),
                      isStep ? StepRef{place.query, wanted} : StepRef{wanted, document.selection().step});
    });
    dialog->open();
}

} // namespace millrace::ui
