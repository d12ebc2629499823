#include "ui/workspace/item_dialogs.h"

#include "model/edits/destination_edits.h"
#include "runtime/load/dataflows/dataflow_folders.h"
#include "ui/kit/dialogs/name_dialog.h"

#include <QTimer>
#include <QWidget>

namespace millrace::ui {
namespace {

void ask(QWidget* parent, const NameQuestion& question, const std::function<QString(const QString& name)>& apply,
         const FolderHandler& done) {
    askName(parent, question, [=](const QString& name) {
        // What follows may ask questions of its own, so this dialog goes first.
        QTimer::singleShot(0, parent, [done, folder = apply(name)] { done(folder); });
    });
}

} // namespace

void askForDataflow(QWidget* parent, const QString& workspace, const Item& store, const FolderHandler& done) {
    const QString description =
        !store.name.isEmpty() ? QWidget::tr("Its queries will load into %1, the default destination.").arg(store.name)
                              : QWidget::tr("A dataflow is a set of queries that are refreshed together.");
    const auto create = [workspace, store](const QString& name) {
        QString folder = createItem(workspace, ItemKind::Dataflow, name);
        if (!store.name.isEmpty()) {
            withDefaultDestination(Dataflow::load(folder), {store.kind, store.name}).save();
        }
        return folder;
    };
    ask(parent, {QWidget::tr("New dataflow"), description, freeItemName(workspace, ItemKind::Dataflow, "Dataflow")},
        create, done);
}

void askToRename(QWidget* parent, const Item& dataflow, const FolderHandler& done) {
    ask(
        parent,
        {QWidget::tr("Rename dataflow"), QWidget::tr("Its runs and its staged data go with it."), dataflow.name},
        [folder = dataflow.folder](const QString& name) { return renameDataflow(folder, name); }, done);
}

} // namespace millrace::ui
