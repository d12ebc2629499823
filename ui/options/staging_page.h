#pragma once

#include "ui/kit/jobs/job.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace millrace::ui {

/// Options > Staging: the size of a workspace's staged data, and clearing it.
class StagingPage : public QWidget {
public:
    explicit StagingPage(QString workspace);

private:
    void measure(bool clears);

    QString workspace_;
    QLabel* size_;
    QLabel* note_;
    QPushButton* clear_;
    Job job_;
};

} // namespace millrace::ui
