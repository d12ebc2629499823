#pragma once

#include "model/dataflow/dataflow.h"
#include "ui/kit/jobs/job.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace millrace::ui {

/// The part of Options > Scale that says where queries run: on this machine, or on which Spark cluster.
class ClusterFields : public QWidget {
public:
    explicit ClusterFields(const Dataflow& dataflow);

    /// False if it cannot be saved, which it then says.
    bool checkAddress();

    Settings appliedTo(Settings settings) const;

private:
    Cluster cluster() const;
    QWidget* addressFields();
    void follow();
    void askForQueries();
    void askForCredential();
    void test();
    void say(const QString& text, bool isProblem);

    QComboBox* place_;
    QCheckBox* required_;
    QLineEdit* url_;
    QLineEdit* program_;
    QLabel* verdict_;
    QWidget* details_;
    std::vector<std::pair<QString, std::optional<RunOn>>> queries_;
    Job job_;
};

} // namespace millrace::ui
