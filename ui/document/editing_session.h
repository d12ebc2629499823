#pragma once

#include "ui/document/document.h"
#include "ui/kit/actions/actions.h"
#include "ui/kit/preview/shared_previewer.h"

namespace millrace::ui {

/// A provider of forms that can reopen steps, which is what a step's gear does.
struct StepFormProvider {
    std::function<bool(const Query&, const Step&)> reads;
    std::function<void(const StepRef&)> open;
};

/// What the parts of an open dataflow's editor share.
struct EditingSession {
    /// As `Actions::bind`, for a command that edits. It brings the editor into view, and runs only if the draft
    /// applies.
    void bindEdit(Command command, QObject* owner, const std::function<void()>& handler) const;

    Document& document;
    SharedPreviewer previewer;
    const Actions& actions;
    std::vector<StepFormProvider> stepForms; ///< Each provider adds itself.
};

} // namespace millrace::ui
