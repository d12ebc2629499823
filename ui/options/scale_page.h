#pragma once

#include "model/dataflow/dataflow.h"
#include "ui/options/cluster_fields.h"
#include "ui/options/limit_panel.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QSpinBox;

namespace millrace::ui {

/// Options > Scale: where a refresh runs, how much of it may go on at once, and when it takes Fast Copy.
class ScalePage : public QWidget {
public:
    ScalePage(const Dataflow& dataflow, const MeasureContext& measureContext);

    /// False if it has something that cannot be saved, which it then says.
    bool check() { return cluster_->checkAddress(); }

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
    ClusterFields* cluster_;
};

} // namespace millrace::ui
