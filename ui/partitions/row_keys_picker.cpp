#include "ui/partitions/row_keys_picker.h"

#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>

namespace millrace::ui {
namespace {

enum : std::uint8_t { Automatic, NoKey };

} // namespace

RowKeysPicker::RowKeysPicker(QStringList columns, const std::optional<QStringList>& chosen)
    : columns_(std::move(columns)) {
    const QStringList keys = chosen.value_or(QStringList());
    columns_ += keys;
    columns_.removeDuplicates();
    row(this);
    for (const QString& key : keys) {
        addBox(key);
    }
    addBox({});
    if (chosen && keys.isEmpty()) {
        boxes_.front()->setCurrentIndex(NoKey);
    }
}

std::optional<QStringList> RowKeysPicker::chosen() const {
    if (boxes_.front()->currentIndex() == Automatic) {
        return std::nullopt;
    }
    QStringList keys;
    for (const QComboBox* box : boxes_) {
        if (!box->currentData().isValid()) {
            break;
        }
        keys << box->currentData().toString();
    }
    keys.removeDuplicates();
    return keys;
}

void RowKeysPicker::addBox(const QString& column) {
    auto* box = new QComboBox;
    box->setAccessibleName(boxes_.empty() ? tr("Column that identifies a row")
                                          : tr("Key column %1").arg(boxes_.size() + 1));
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->addItems(boxes_.empty() ? QStringList{tr("Find it, and stop if in doubt"), tr("None: rows never move")}
                                 : QStringList(tr("No further column")));
    for (const QString& name : columns_) {
        box->addItem(name, name);
    }
    box->setCurrentIndex(column.isNull() ? 0 : box->findData(column));
    connect(box, &QComboBox::currentIndexChanged, this, &RowKeysPicker::follow);
    boxes_.push_back(box);
    layout()->addWidget(box);
}

/// There is always one box more than there are columns in the key.
void RowKeysPicker::follow() {
    const auto isFree = [](const QComboBox* box) { return !box->currentData().isValid(); };
    const auto free = std::ranges::find_if(boxes_, isFree);
    if (free == boxes_.end()) {
        return addBox({});
    }
    for (const size_t kept = free - boxes_.begin() + 1; boxes_.size() > kept; boxes_.pop_back()) {
        delete boxes_.back();
    }
}

} // namespace millrace::ui
