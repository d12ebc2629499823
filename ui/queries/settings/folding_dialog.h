#pragma once

#include "runtime/load/preview/preview.h"
#include "ui/kit/widgets/row_list.h"

class QAction;

namespace millrace::ui {

/// How a step runs, as an icon and a sentence. It has no icon if the step gives no table.
Badge foldingBadge(const StepExplanation& explanation);

/// Its light for Fast Copy, likewise. Each colour has a shape of its own.
Badge fastCopyBadge(const StepExplanation& explanation);

/// Empty unless the query is to run on a cluster.
Badge clusterBadge(const StepExplanation& explanation);

/// Both at length, with the step's SQL. `remedy` may be null.
void openFoldingDialog(const StepExplanation& explanation, QAction* remedy, QWidget* parent);

} // namespace millrace::ui
