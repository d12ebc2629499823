#pragma once

#include "model/dataflow/dataflow.h"

#include <QWidget>

class QSpinBox;

namespace millrace::ui {

/// Options > History: how many of a dataflow's runs are kept.
class HistoryPage : public QWidget {
public:
    explicit HistoryPage(const Dataflow& dataflow);

    Dataflow appliedTo(const Dataflow& dataflow) const;

private:
    QSpinBox* kept_;
};

} // namespace millrace::ui
