#pragma once

#include "ui/sources/import/import_dialog.h"
#include "ui/sources/servers/connect_dialog.h"

namespace millrace::ui {

/// Get data for files on a server. It downloads a copy, and hands that to the dialog for files.
class RemoteDialog : public ConnectDialog {
public:
    using ConnectDialog::ConnectDialog;

protected:
    /// Sets `copy_`, and then calls `done`.
    void download(const RemoteCopy& wanted, const std::function<void()>& done) {
        job_.start(std::bind_front(downloaded, wanted, session_.previewer, session_.document.dataflow()),
                   [this, done](RemoteCopy copy) {
                       copy_ = std::move(copy);
                       done();
                   });
    }

    void handOver(const std::optional<ExistingImport>& existing = {}) {
        done(Accepted);
        (new ImportDialog(session_, copy_, parentWidget(), existing))->open();
    }

    RemoteCopy copy_;
};

} // namespace millrace::ui
