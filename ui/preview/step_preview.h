#pragma once

#include "ui/document/editing_session.h"

namespace millrace::ui {

class PreviewPane;
class QueryStatuses;

/// Keeps a pane showing the document's selected step, notes its failures, and saves the approvals that it asks for.
class StepPreview : public QObject {
    Q_OBJECT

public:
    StepPreview(const EditingSession& session, PreviewPane& pane, QueryStatuses& statuses);

    /// Reads the sources again.
    void reload();

signals:
    void reloaded();
    void credentialWanted(const QString& source);

private:
    void showSelection();
    void grant(const MissingAccess& want);

    Document& document_;
    SharedPreviewer previewer_;
    PreviewPane& pane_;
    std::optional<StepRef> previewed_;
    QByteArray previewedMashup_;
    QString previewedCulture_;
};

} // namespace millrace::ui
