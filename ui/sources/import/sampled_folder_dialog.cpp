#include "ui/sources/import/sampled_folder_dialog.h"

#include "model/sources/sample_file.h"
#include "model/transforms/literals.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/sources/common/sample_view.h"
#include "ui/sources/import/folder_pane.h"
#include "ui/sources/import/path_row.h"

#include <QBoxLayout>

namespace millrace::ui {
namespace {

class SampledFolderDialog : public Dialog {
public:
    SampledFolderDialog(EditingSession& session, const ExistingImport& existing, QWidget* parent)
        : Dialog(tr("Combine files"), parent), import_(existing.import),
          sample_(sampleOf(session.document.dataflow(), import_)),
          path_(new PathRow(session.document.dataflow(), import_.path, std::nullopt)),
          files_(new FolderPane(session.previewer, session.document.dataflow(), import_.files)),
          rows_(new SampleView(session.previewer, session.document.dataflow())) {
        setDescription(tr("The function “%1” reads each file.").arg(transforms::typedFor(import_.transformer).text));
        QBoxLayout* panes = row(nullptr);
        panes->addWidget(files_);
        panes->addWidget(rows_, 1);
        body()->addWidget(path_);
        body()->addLayout(panes, 1);
        if (!import_.origin.isEmpty() && !path_->takeOrigin(import_.origin)) {
            path_->hide();
        }
        resize(136 * gap, 80 * gap);
        setFocus();

        connect(path_, &PathRow::changed, this, &SampledFolderDialog::load);
        connect(files_, &FolderPane::changed, this, &SampledFolderDialog::load);
        connect(files_, &FolderPane::sampleChosen, this, [this](const QString& name) {
            sample_ = sample_.isEmpty() ? sample_ : name;
            load();
        });
        onAccept([this, existing, &document = session.document] {
            path_->settle();
            document.edit(tr("Change the source"),
                          withSample(existing.changedTo(chosen(), document.dataflow()), chosen(), sample_));
        });
        load();
    }

    /// A field reports its text as it loses the focus, which must be before this goes.
    ~SampledFolderDialog() override { hide(); }

private:
    sources::Import chosen() const {
        sources::Import import = import_;
        import.files = files_->files();
        if (!path_->isHidden()) {
            import.origin = path_->origin();
            import.path = import.origin.isEmpty() ? path_->path() : QString();
        }
        if (import != import_ && !import.noFilesError.isEmpty()) {
            import.noFilesError =
                sources::noFilesErrorFor(import.path, import.extension.value_or(QString()), import.files);
        }
        return import;
    }

    void load() {
        files_->load(chosen(), sample_);
        rows_->load(recipeOf(chosen()));
    }

    const sources::Import import_;
    QString sample_; ///< Empty if the function has none.
    PathRow* path_;
    FolderPane* files_;
    SampleView* rows_;
};

} // namespace

void openSampledFolderDialog(EditingSession& session, const ExistingImport& existing, QWidget* parent) {
    (new SampledFolderDialog(session, existing, parent))->open();
}

} // namespace millrace::ui
