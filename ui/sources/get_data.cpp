#include "ui/sources/get_data.h"

#include "ui/shell/actions.h"
#include "ui/sources/enter_data_dialog.h"
#include "ui/sources/import_dialog.h"
#include "ui/sources/source.h"
#include "ui/theme/icons.h"

namespace millrace::ui {

GetData::GetData(Workbench& workbench, QWidget& page) : workbench_(workbench), page_(page) {
    for (const std::vector<Source>& group : allSources()) {
        for (const Source& source : group) {
            QAction* action = menu_.addAction(icon({source.icon}), source.title, this, [this, open = source.open] {
                if (workbench_.document.applyDraft()) {
                    open(workbench_, &page_);
                }
            });
            action->setWhatsThis(source.hint);
        }
        menu_.addSeparator();
    }
    const Actions& actions = workbench_.actions;
    menu_.addAction(actions[Command::EnterData]);
    menu_.addSeparator();
    menu_.addAction(actions[Command::DataSources]);
    actions[Command::GetData]->setMenu(&menu_);
    actions.bind(Command::GetData, this, [this] { menu_.popup(QCursor::pos()); });
    actions.bind(Command::EnterData, this, [this] {
        if (workbench_.document.applyDraft()) {
            (new EnterDataDialog(workbench_, &page_))->open();
        }
    });
    workbench_.stepForms.push_back(
        {[](const Query& query, const Step& step) { return sources::opensImport(query.steps, step.name); },
         [this](const Place& place) { reopen(place); }});
}

void GetData::open(const QStringList& paths) {
    if (paths.isEmpty() || !workbench_.document.applyDraft()) {
        return;
    }
    auto* dialog = new ImportDialog(workbench_, infer::Choices{.path = paths.first()}, &page_);
    connect(dialog, &QDialog::accepted, this, [this, paths] { open(paths.mid(1)); }, Qt::QueuedConnection);
    dialog->open();
}

void GetData::reopen(const Place& place) {
    if (!workbench_.document.applyDraft()) {
        return;
    }
    const Query* query = workbench_.document.dataflow().find(place.query);
    const auto import = query != nullptr ? sources::readImport(query->steps) : std::nullopt;
    if (import && import->format == sources::Format::Entered) {
        (new EnterDataDialog(workbench_, &page_, ExistingImport{place.query, *import}))->open();
    } else if (import) {
        (new ImportDialog(workbench_, infer::choicesOf(*import), &page_, ExistingImport{place.query, *import}))->open();
    }
}

} // namespace millrace::ui
