#pragma once

#include "model/sources/import.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/preview/shared_previewer.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace millrace::ui {

class RowList;

/// The files of a folder, each with its rows or with what is wrong, under the choice of which are combined.
class FolderPane : public QWidget {
    Q_OBJECT

public:
    FolderPane(SharedPreviewer previewer, Dataflow dataflow, const sources::FileChoice& files);

    sources::FileChoice files() const;
    void setBadAside();

    /// Reads each file as that import would.
    void load(const sources::Import& import, const QString& sample);
    void clear();

signals:
    void changed();
    void sampleChosen(const QString& name);

private:
    void showFiles();

    SharedPreviewer previewer_;
    Dataflow dataflow_;
    QLineEdit* nameHas_;
    QLineEdit* nameLacks_;
    QCheckBox* setsAside_;
    RowList* list_;
    QLabel* count_;
    QString probe_;
    QString sample_;
    Preview states_;
    QTimer typingPause_;
    Job job_;
};

} // namespace millrace::ui
