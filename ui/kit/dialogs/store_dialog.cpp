#include "ui/kit/dialogs/store_dialog.h"

#include "model/edits/destination_edits.h"
#include "model/wording.h"
#include "runtime/connectors/workspace/workspace.h"
#include "ui/kit/dialogs/checked_dialog.h"
#include "ui/kit/dialogs/location_fields.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QComboBox>
#include <QLineEdit>
#include <QTimer>

namespace millrace::ui {

void askForStore(QWidget* parent, const QString& workspace, ItemKind kind,
                 const std::function<void(const QString& folder)>& done, bool startsRemote) {
    auto* dialog = new CheckedDialog(Dialog::tr("New %1").arg(nounOf(kind)), parent);
    auto* name = new QLineEdit(freeItemName(workspace, kind, capitalized(nounOf(kind))));
    auto* place = new QComboBox;
    auto* address = new QLineEdit;
    auto* fields = new LocationFields(workspace, address);
    auto* remote = new QWidget;
    place->addItems({Dialog::tr("In the workspace's folder"), Dialog::tr("In OneLake, ADLS, Azure Blob or S3")});
    address->setPlaceholderText("s3://bucket/lake");
    address->setMinimumWidth(62 * gap);
    QBoxLayout* location = column(nullptr, 0, gap / 2);
    location->addWidget(captioned(Dialog::tr("Location"), address));
    location->addWidget(wrappedLabel(Dialog::tr("Its tables go into Tables, below this folder. For OneLake, write\n"
                                                "abfss://Workspace@onelake.dfs.fabric.microsoft.com/Name.Lakehouse"),
                                     "muted"));
    QBoxLayout* remoteLayout = column(remote, 0, 2 * gap);
    remoteLayout->addLayout(location);
    remoteLayout->addWidget(fields);

    dialog->setDescription(
        defaultMethodOf(kind) == UpdateMethod::Replace
            ? Dialog::tr("It holds tables and files. As a default destination, each refresh replaces its tables.")
            : Dialog::tr("It holds tables. As a default destination, each refresh appends to them."));
    dialog->body()->addWidget(captioned(Dialog::tr("Name"), name));
    dialog->body()->addWidget(captioned(Dialog::tr("Keep its data"), place));
    dialog->body()->addWidget(remote);
    dialog->layout()->setSizeConstraint(QLayout::SetFixedSize);
    remote->hide();
    QObject::connect(place, &QComboBox::currentIndexChanged, remote, &QWidget::setVisible);
    place->setCurrentIndex(startsRemote ? 1 : 0);

    dialog->beforeAccept([=]() -> CheckedDialog::Work {
        folderForItem(workspace, kind, name->text().trimmed());
        return remote->isHidden() ? CheckedDialog::Work() : std::bind_front(objects::checkReachable, fields->prepare());
    });
    dialog->onAccept([=] {
        if (!remote->isHidden()) {
            fields->keep();
        }
        const QString folder = remote->isHidden()
                                   ? createItem(workspace, kind, name->text().trimmed())
                                   : objects::createStore(workspace, kind, name->text().trimmed(), fields->typed());
        // What follows may ask questions of its own, so this dialog goes first.
        QTimer::singleShot(0, parent, [done, folder] { done(folder); });
    });
    name->selectAll();
    name->setFocus();
    dialog->open();
}

} // namespace millrace::ui
