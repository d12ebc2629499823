#pragma once

#include "ui/document/editing_session.h"

namespace millrace::ui {

class PreviewPane;

/// Invoke custom function: the command that adds such a column, and the gear of its step.
class InvokeFunctionCommand : public QObject {
public:
    InvokeFunctionCommand(EditingSession& session, PreviewPane& preview);

private:
    void add();
    void reopen(const StepRef& place);

    EditingSession& session_;
    PreviewPane& preview_;
};

} // namespace millrace::ui
