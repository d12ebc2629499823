#pragma once

#include "runtime/languages/infer/proposal.h"
#include "ui/document/editing_session.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/jobs/job.h"
#include "ui/sources/import/existing_import.h"

class QLineEdit;
class QListWidget;
class QTemporaryDir;

namespace millrace::ui {

class ImportSettings;
class ProposalPane;
class SampleView;

/// A file or a folder of files on a server, downloaded so that it can be read as any other.
struct RemoteCopy {
    QString m; ///< Gives its content, or its listing.
    QString address;
    QString queryName;
    QString path;
    std::shared_ptr<QTemporaryDir> folder;
};

/// Shows how a file or a folder would be read, and lets each choice be changed. A workbook or a JSON document also
/// gets a navigator, where several parts can be ticked.
class ImportDialog : public Dialog {
public:
    ImportDialog(EditingSession& session, infer::Choices choices, QWidget* parent,
                 std::optional<ExistingImport> existing = {});
    ImportDialog(EditingSession& session, const RemoteCopy& remote, QWidget* parent);
    ~ImportDialog() override {
        hide();
    } // A field reports its text as it loses the focus, which must be before this goes.

    void accept() override;

private:
    /// What is chosen for one part, and not for the file as a whole.
    struct PartChoices {
        std::optional<int> headerRow;
        QMap<QString, QString> types;
    };

    QWidget* pathRow();
    void setPath(const QString& path);
    void propose();
    void present(const infer::Proposal& proposal);
    void listParts(const infer::Proposal& proposal);
    void showPart(int row);
    infer::Choices choicesFor(int part) const;
    void chooseType(int column, QPoint at);
    std::vector<infer::Choices> tickedParts() const;
    void apply(const std::vector<sources::Import>& imports);

    Document& document_;
    std::optional<ExistingImport> existing_;
    RemoteCopy remote_;
    infer::Choices choices_;
    std::vector<sources::Part> parts_;
    std::vector<PartChoices> partChoices_; ///< Stale for the part that is shown.
    int shownPart_ = -1;
    QLineEdit* path_;
    ImportSettings* settings_;
    QListWidget* navigator_;
    SampleView* sample_;
    ProposalPane* proposalPane_;
    Job others_;
};

} // namespace millrace::ui
