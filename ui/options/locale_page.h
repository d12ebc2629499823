#pragma once

#include "model/dataflow/dataflow.h"

#include <QWidget>

class QComboBox;

namespace millrace::ui {

/// Options > Locale: how the dataflow reads and writes numbers and dates as text.
class LocalePage : public QWidget {
public:
    explicit LocalePage(const Dataflow& dataflow);

    Dataflow appliedTo(const Dataflow& dataflow) const;

private:
    QComboBox* culture_;
};

} // namespace millrace::ui
