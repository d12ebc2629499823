#pragma once

#include "ui/document/editing_session.h"
#include "ui/kit/preview/detail_pane.h"

namespace millrace::ui {

class PreviewGrid;
class PreviewPane;

/// What the selected step does to the table that it works on. It also tints those cells in the preview.
class StepChangesPane : public DetailPane {
public:
    StepChangesPane(const EditingSession& session, PreviewPane& preview);

    void setActive(bool active);

private:
    void compare();
    void present(const StepChanges& changes);

    const Document& document_;
    SharedPreviewer previewer_;
    PreviewPane& preview_;
    PreviewGrid* detail_;
};

} // namespace millrace::ui
