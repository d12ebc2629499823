#include "ui/sources/get_data_commands.h"

#include "ui/kit/actions/actions.h"
#include "ui/kit/theme/icons.h"
#include "ui/sources/import/enter_data_dialog.h"
#include "ui/sources/import/import_dialog.h"
#include "ui/sources/source_catalog.h"

namespace millrace::ui {

GetDataCommands::GetDataCommands(EditingSession& session, QWidget& page) : session_(session), page_(page) {
    for (const std::vector<SourceEntry>& group : allSources()) {
        for (const SourceEntry& source : group) {
            QAction* action = menu_.addAction(icon({source.icon}), source.title, this, [this, open = source.open] {
                if (session_.document.applyDraft()) {
                    open(session_, &page_);
                }
            });
            action->setWhatsThis(source.hint);
        }
        menu_.addSeparator();
    }
    const Actions& actions = session_.actions;
    menu_.addAction(actions[Command::EnterData]);
    menu_.addSeparator();
    menu_.addAction(actions[Command::DataSources]);
    actions[Command::GetData]->setMenu(&menu_);
    actions.bind(Command::GetData, this, [this] { menu_.popup(QCursor::pos()); });
    actions.bind(Command::EnterData, this, [this] {
        if (session_.document.applyDraft()) {
            (new EnterDataDialog(session_, &page_))->open();
        }
    });
    session_.stepForms.push_back(
        {[](const Query& query, const Step& step) { return sources::opensImport(query.steps, step.name); },
         [this](const StepRef& place) { reopen(place); }});
}

void GetDataCommands::open(const QStringList& paths) {
    if (paths.isEmpty() || !session_.document.applyDraft()) {
        return;
    }
    auto* dialog = new ImportDialog(session_, infer::Choices{.path = paths.first()}, &page_);
    connect(dialog, &QDialog::accepted, this, [this, paths] { open(paths.mid(1)); }, Qt::QueuedConnection);
    dialog->open();
}

void GetDataCommands::reopen(const StepRef& place) {
    if (!session_.document.applyDraft()) {
        return;
    }
    const Query* query = session_.document.dataflow().find(place.query);
    const auto import = query != nullptr ? sources::readImport(query->steps) : std::nullopt;
    if (import && import->format == sources::Format::Entered) {
        (new EnterDataDialog(session_, &page_, ExistingImport{place.query, *import}))->open();
    } else if (import) {
        (new ImportDialog(session_, infer::choicesOf(*import), &page_, ExistingImport{place.query, *import}))->open();
    }
}

} // namespace millrace::ui
