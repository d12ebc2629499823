#include "ui/destinations/store_picker.h"

#include "model/wording.h"
#include "runtime/connectors/workspace/workspace.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/theme/item_glyph.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>

namespace millrace::ui {
namespace {

enum Role : std::uint16_t { FolderRole = Qt::UserRole, KindRole, NameRole, KeyRole };

constexpr std::array storeKinds{ItemKind::Lakehouse, ItemKind::Warehouse, ItemKind::KqlDatabase};

} // namespace

StorePicker::StorePicker(QString workspace)
    : workspace_(std::move(workspace)), box_(new QComboBox), name_(new QLineEdit),
      nameField_(captioned(tr("Name of the store"), name_)) {
    const auto add = [this](const Glyph& glyph, const QString& text, const Item& item) {
        box_->addItem(icon(glyph), text, item.folder);
        box_->setItemData(box_->count() - 1, static_cast<int>(item.kind), KindRole);
        box_->setItemData(box_->count() - 1, item.name, NameRole);
    };
    for (const Item& item : listItems(workspace_)) {
        if (item.kind != ItemKind::Dataflow) {
            add(itemGlyph(item.kind), item.name + " (" + nounOf(item.kind) + ')', item);
        }
    }
    for (const ItemKind kind : storeKinds) {
        add({"plus"}, tr("New %1…").arg(nounOf(kind)), {kind});
    }
    box_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box_->setMaxVisibleItems(16);
    QBoxLayout* layout = column(this, 0, 2 * gap);
    layout->addWidget(captioned(tr("Store"), box_));
    layout->addWidget(nameField_);
    connect(box_, &QComboBox::currentIndexChanged, this, &StorePicker::follow);
    connect(name_, &QLineEdit::textEdited, this, &StorePicker::changed);
    follow();
}

void StorePicker::offer(const QString& key, const Glyph& glyph, const QString& text, bool first) {
    const int position = first ? 0 : box_->count() - static_cast<int>(storeKinds.size());
    box_->insertItem(position, icon(glyph), text);
    box_->setItemData(position, key, KeyRole);
}

void StorePicker::choose(const QString& key) {
    box_->setCurrentIndex(box_->findData(key, KeyRole));
}

bool StorePicker::choose(const Address& store) {
    for (int position = 0; position < box_->count(); ++position) {
        if (box_->itemData(position, KindRole) == static_cast<int>(store.kind) &&
            box_->itemData(position, NameRole) == store.store && !store.store.isEmpty()) {
            box_->setCurrentIndex(position);
            return true;
        }
    }
    return false;
}

QString StorePicker::chosenKey() const {
    return box_->currentData(KeyRole).toString();
}

Address StorePicker::store() const {
    return {static_cast<ItemKind>(box_->currentData(KindRole).toInt()),
            isNew() ? name_->text().trimmed() : box_->currentData(NameRole).toString()};
}

QString StorePicker::folder() const {
    return box_->currentData(FolderRole).toString();
}

void StorePicker::createIfNew() const {
    if (isNew()) {
        createItem(workspace_, store().kind, store().store);
    }
}

bool StorePicker::isNew() const {
    return chosenKey().isEmpty() && folder().isEmpty();
}

void StorePicker::follow() {
    nameField_->setVisible(isNew());
    if (isNew() && !name_->isModified()) {
        name_->setText(freeItemName(workspace_, store().kind, capitalized(nounOf(store().kind))));
    }
    emit changed();
}

} // namespace millrace::ui
