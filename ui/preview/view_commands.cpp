#include "ui/preview/view_commands.h"

#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/grid/preview_grid.h"
#include "ui/kit/preview/preview_pane.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/preview/step_changes_pane.h"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>

namespace millrace::ui {
namespace {

void askForColumn(PreviewPane& pane, QAction* schemaView) {
    auto* dialog = new Dialog(Dialog::tr("Go to column"), &pane);
    auto* search = new QLineEdit;
    auto* list = new RowList(Dialog::tr("Columns found"));
    search->setAccessibleName(Dialog::tr("Search"));
    search->setPlaceholderText(search->accessibleName());
    setLook(list, "boxed");
    dialog->body()->setSpacing(gap);
    dialog->body()->addWidget(search);
    dialog->body()->addWidget(list, 1);
    dialog->resize(52 * gap, 60 * gap);

    const auto find = [list, columns = pane.shown()->columns](const QString& text) {
        std::vector<Row> rows;
        for (const PreviewColumn& column : columns) {
            if (column.name.contains(text, Qt::CaseInsensitive)) {
                rows.push_back({.key = column.name, .glyph = typeGlyph(column.type), .text = column.name});
            }
        }
        std::ranges::stable_partition(
            rows, [&](const Row& entry) { return entry.text.startsWith(text, Qt::CaseInsensitive); });
        list->setRows(rows);
        list->setCurrentIndex(list->model()->index(0, 0));
    };
    find({});
    QObject::connect(search, &QLineEdit::textChanged, dialog, find);
    QObject::connect(list, &RowList::doubleClicked, dialog, &Dialog::accept);
    dialog->onAccept([&pane, list, schemaView] {
        const int position = list->currentIndex().isValid()
                                 ? pane.grid().positionOf(list->rows().at(list->currentIndex().row()).key)
                                 : -1;
        if (position < 0) {
            throw Failure(Dialog::tr("No column has such a name."));
        }
        schemaView->setChecked(false);
        pane.grid().selectColumns({pane.grid().preview().columns.at(position).name});
        pane.grid().reveal(position);
        pane.grid().setFocus();
    });
    dialog->open();
}

} // namespace

void bindViewCommands(const EditingSession& session, PreviewPane& pane) {
    const auto bindToggle = [&](Command command, const std::function<void(bool)>& apply) {
        session.actions.bind(command, &pane, [&document = session.document] { emit document.aboutToEdit(); });
        QObject::connect(session.actions[command], &QAction::toggled, &pane, apply);
        apply(session.actions[command]->isChecked());
    };
    auto* changes = new StepChangesPane(session, pane);
    pane.addBelow(changes);
    QObject::connect(changes, &DetailPane::closed, session.actions[Command::ShowChanges], &QAction::toggle);
    bindToggle(Command::ShowChanges, [changes](bool shown) { changes->setActive(shown); });
    bindToggle(Command::SchemaView, [&pane](bool shown) { pane.setShowsSchema(shown); });
    bindToggle(Command::ShowWhitespace, [&pane](bool shown) { pane.grid().cells().setShowsWhitespace(shown); });
    session.bindEdit(Command::GoToColumn, &pane, [&pane, schemaView = session.actions[Command::SchemaView]] {
        if (pane.shown() != nullptr) {
            askForColumn(pane, schemaView);
        }
    });
}

} // namespace millrace::ui
