#include "ui/partitions/partition_controls.h"

#include "model/dataflow/period.h"
#include "model/wording.h"
#include "ui/kit/widgets/combo_box.h"

#include <QComboBox>

namespace millrace::ui {

QComboBox* columnBox(QStringList columns, const QString& chosen, const QString& whenNone) {
    if (!chosen.isEmpty() && !columns.contains(chosen)) {
        columns << chosen;
    }
    QComboBox* box = comboBox();
    box->addItems(columns);
    box->setPlaceholderText(whenNone);
    box->setCurrentText(chosen);
    return box;
}

QStringList periodNames(const QString& suffix) {
    QStringList names;
    for (const Period period : {Period::Day, Period::Week, Period::Month, Period::Quarter, Period::Year}) {
        names << capitalized(toString(period)) + suffix;
    }
    return names;
}

} // namespace millrace::ui
