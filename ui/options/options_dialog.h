#pragma once

#include "model/dataflow/dataflow.h"

#include <QDialog>

namespace millrace::ui {

class HistoryPage;
class LocalePage;
class ScalePage;
struct MeasureContext;

/// The settings of one dataflow, a page for each topic.
class OptionsDialog : public QDialog {
    Q_OBJECT

public:
    OptionsDialog(const Dataflow& dataflow, const MeasureContext& measureContext, QWidget* parent);

    /// The dataflow with the settings as they now stand in the dialog.
    Dataflow appliedTo(const Dataflow& dataflow) const;

private:
    ScalePage* scale_;
    HistoryPage* history_;
    LocalePage* locale_;
};

} // namespace millrace::ui
