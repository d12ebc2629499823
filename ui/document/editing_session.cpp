#include "ui/document/editing_session.h"

namespace millrace::ui {

void EditingSession::bindEdit(Command command, QObject* owner, const std::function<void()>& handler) const {
    actions.bind(command, owner, [&edited = document, handler] {
        emit edited.aboutToEdit();
        if (edited.applyDraft()) {
            handler();
        }
    });
}

} // namespace millrace::ui
