#pragma once

#include "runtime/languages/infer/proposal.h"
#include "ui/document/editing_session.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/jobs/job.h"
#include "ui/sources/import/existing_import.h"

class QCheckBox;
class QListWidget;
class QTemporaryDir;

namespace millrace::ui {

class FolderPane;
class ImportSettings;
class PathRow;
class ProposalPane;
class SampleView;

/// A file or a folder of files on a server, downloaded so that it can be read as any other.
struct RemoteCopy {
    QString m; ///< Gives its content, or its listing.
    QString address;
    QString queryName;
    QString path;
    std::shared_ptr<QTemporaryDir> folder;
    bool listsRecords = false; ///< `m` gives the records of all pages, of which the copy has the first.
};

/// Evaluates `wanted.m` beside the dataflow's queries, and writes the copy. Blocks. Throws a Failure.
RemoteCopy downloaded(RemoteCopy wanted, const SharedPreviewer& previewer, const Dataflow& dataflow,
                      const std::stop_token& stop);

/// Shows how a file or a folder would be read, and lets each choice be changed. A workbook or a JSON document also
/// gets a navigator, where several parts can be ticked.
class ImportDialog : public Dialog {
public:
    ImportDialog(EditingSession& session, infer::Choices choices, QWidget* parent,
                 std::optional<ExistingImport> existing = {});
    ImportDialog(EditingSession& session, const RemoteCopy& remote, QWidget* parent,
                 const std::optional<ExistingImport>& existing = {});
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

    void addFolderControls(const SharedPreviewer& previewer, QBoxLayout& panes);
    void followPath();
    void propose();
    void present(const infer::Proposal& proposal);
    void listParts(const infer::Proposal& proposal);
    void showPart(int row);
    infer::Choices choicesFor(int part) const;
    void chooseType(int column, QPoint at);
    std::vector<infer::Choices> tickedParts() const;
    sources::Import withOrigin(sources::Import import) const;
    void apply(const std::vector<sources::Import>& imports);
    void addWithSample(const sources::Import& import);

    Document& document_;
    std::optional<ExistingImport> existing_;
    RemoteCopy remote_;
    infer::Choices choices_;
    std::vector<sources::Part> parts_;
    std::vector<PartChoices> partChoices_; ///< Stale for the part that is shown.
    int shownPart_ = -1;
    PathRow* path_;
    FolderPane* files_ = nullptr; ///< This and the next are only for a folder.
    QCheckBox* cleansSample_ = nullptr;
    ImportSettings* settings_;
    QListWidget* navigator_;
    SampleView* sample_;
    ProposalPane* proposalPane_;
    Job others_;
};

} // namespace millrace::ui
