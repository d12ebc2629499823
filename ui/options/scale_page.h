#pragma once

#include "model/dataflow/dataflow.h"
#include "ui/options/limit_panel.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QSpinBox;

namespace millrace::ui {

/// Options > Scale: how much of a refresh may go on at once, and when it takes Fast Copy.
class ScalePage : public QWidget {
public:
    ScalePage(const Dataflow& dataflow, const MeasureContext& measureContext);

    Dataflow appliedTo(const Dataflow& dataflow) const;

private:
    QWidget* fastCopyFields(const Dataflow& dataflow);
    QLayout* memoryFields(const Dataflow& dataflow);
    void explain();

    QCheckBox* limited_;
    QSpinBox* count_;
    QLabel* effect_;
    LimitPanel* estimate_;
    QCheckBox* fastCopy_;
    QSpinBox* threshold_;
    QCheckBox* budgeted_;
    QSpinBox* budget_;
};

} // namespace millrace::ui
