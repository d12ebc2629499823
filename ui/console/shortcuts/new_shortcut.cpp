#include "ui/console/shortcuts/shortcut_dialogs.h"
#include "ui/kit/dialogs/checked_dialog.h"
#include "ui/kit/dialogs/location_fields.h"
#include "ui/kit/dialogs/path_picker.h"
#include "ui/kit/theme/item_glyph.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QCheckBox>
#include <QLineEdit>

namespace millrace::ui {
namespace {

std::vector<Row> tablesOf(const QString& workspace, const QString& except) {
    std::vector<Row> rows;
    for (const Item& store : listItems(workspace)) {
        for (const auto& [schema, name, folder] :
             store.folder == except ? std::vector<StoredTable>() : listReadableIfReached(store.folder)) {
            if (!folder.startsWith(store.folder + '/')) {
                continue;
            }
            rows.push_back({.key = QDir(workspace).relativeFilePath(folder),
                            .glyph = itemGlyph(store.kind),
                            .text = name,
                            .trailing = schema.isEmpty() ? store.name : store.name + " › " + schema});
        }
    }
    return rows;
}

class ShortcutDialog : public CheckedDialog {
public:
    ShortcutDialog(QWidget* parent, ShortcutMonitor& monitor, const Item& database,
                   const std::function<void(const QString&)>& done)
        : CheckedDialog(tr("New shortcut"), parent), database_(database.folder) {
        const QString workspace = QFileInfo(database.folder).path();
        setDescription(
            tr("%1 will read the Delta table where it is, always at its newest version.").arg(database.name));
        setLook(tables_, "boxed");
        tables_->setMinimumHeight(20 * gap);
        QWidget* listed = captioned(tr("Tables of this workspace"), tables_);
        auto* browse = new QPushButton(tr("Browse…"));
        browse->setAutoDefault(false);
        QBoxLayout* place = row(nullptr);
        place->addWidget(captioned(tr("Delta folder"), folder_), 1);
        place->addWidget(browse, 0, Qt::AlignBottom);
        folder_->setPlaceholderText(tr("The folder that holds _delta_log, or an address such as s3://bucket/orders"));
        accelerate_->setChecked(true);
        body()->addWidget(listed, 1);
        body()->addLayout(place);
        location_ = new LocationFields(workspace, folder_);
        body()->addWidget(location_);
        body()->addWidget(captioned(tr("Name"), name_));
        body()->addWidget(accelerate_);
        body()->addWidget(wrappedLabel(
            tr("Keeps a copy in the engine's own format, filled in the background, for far quicker queries."),
            "muted"));
        okButton()->setText(tr("Create"));
        okButton()->setEnabled(false);
        setMinimumWidth(68 * gap);

        connect(tables_, &RowList::chosen, folder_, &QLineEdit::setText);
        connect(browse, &QPushButton::clicked, this, [this, workspace] {
            pickFolder(workspace, this, [this](const QString& folder) { folder_->setText(folder); });
        });
        connect(folder_, &QLineEdit::textChanged, this, [this](const QString& folder) {
            okButton()->setEnabled(!folder.trimmed().isEmpty());
            tables_->setCurrentKey(folder);
            if (!name_->isModified()) {
                name_->setText(QDir::cleanPath(folder).section('/', -1));
            }
        });
        beforeAccept([this] { return creation(); });
        onAccept([this] {
            if (!location_->isHidden()) {
                location_->keep();
            }
        });
        connect(this, &QDialog::accepted, parent, [this, &monitor, done] {
            monitor.look();
            done(name_->text().trimmed());
        });
        listing_.start([workspace, own = database.folder](const std::stop_token&) { return tablesOf(workspace, own); },
                       [this, listed](std::vector<Row> rows) {
                           if (rows.empty()) {
                               folder_->setFocus();
                               listed->hide();
                           }
                           tables_->setRows(std::move(rows));
                           adjustSize();
                       });
    }

private:
    /// The table's log is read first, which may take a while.
    Work creation() const {
        const auto policy = accelerate_->isChecked() ? std::optional(kql::Policy::of(true)) : std::nullopt;
        const std::optional<ObjectLocation> location =
            location_->isHidden() ? std::nullopt : std::optional(location_->prepare());
        return [=, database = database_, name = name_->text().trimmed(),
                folder = folder_->text().trimmed()](const std::stop_token& stop) {
            if (location) {
                objects::checkReachable(*location, stop);
            }
            Shortcuts(database).create(name, location ? location->toString() : folder, false, policy);
        };
    }

    QString database_;
    LocationFields* location_ = nullptr;
    RowList* tables_ = new RowList(tr("Tables of this workspace"));
    QLineEdit* folder_ = new QLineEdit;
    QLineEdit* name_ = new QLineEdit;
    QCheckBox* accelerate_ = new QCheckBox(tr("Accelerate"));
    Job listing_;
};

} // namespace

void askForShortcut(QWidget* parent, ShortcutMonitor& monitor, const Item& database,
                    const std::function<void(const QString&)>& done) {
    (new ShortcutDialog(parent, monitor, database, done))->open();
}

} // namespace millrace::ui
