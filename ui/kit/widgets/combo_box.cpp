#include "ui/kit/widgets/combo_box.h"

#include <QComboBox>

namespace millrace::ui {

QComboBox* comboBox() {
    auto* box = new QComboBox;
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(6);
    box->setMaxVisibleItems(14);
    return box;
}

} // namespace millrace::ui
