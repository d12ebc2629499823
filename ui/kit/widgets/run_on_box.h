#pragma once

#include "model/dataflow/run_on.h"

#include <QComboBox>

#include <optional>

namespace millrace::ui {

/// Chooses where one query runs. Empty is as its dataflow does.
class RunOnBox : public QComboBox {
public:
    RunOnBox() { addItems({tr("As the dataflow"), tr("This machine"), tr("The cluster"), tr("Require cluster")}); }

    std::optional<RunOn> runOn() const {
        return currentIndex() == 0 ? std::nullopt : std::optional(RunOn(currentIndex() - 1));
    }
    void setRunOn(std::optional<RunOn> place) { setCurrentIndex(place ? int(*place) + 1 : 0); }
};

} // namespace millrace::ui
