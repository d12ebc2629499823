#pragma once

#include "ui/kit/jobs/job.h"
#include "ui/kit/preview/shared_previewer.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;
class QTableView;

namespace millrace::ui {

class MappingModel;

/// The wizard's second half: how a query's rows and columns go into the place that was chosen.
class LoadSettingsForm : public QWidget {
    Q_OBJECT

public:
    LoadSettingsForm(const Dataflow& dataflow, const Query& query, SharedPreviewer previewer);

    struct Target {
        std::optional<Destination> fixedRules; ///< Of the default destination.
        bool isFile = false;
        QString existingTable;
    };
    void setTarget(const Target& target);

    /// Throws a Failure if they are incomplete.
    Destination settings() const;
    bool setsErrorsAside() const;
    QStringList typeChanges() const;

signals:
    void changed();

private:
    enum Method : std::uint8_t { Replace, Append, Upsert };

    void layOut();
    void showSettings(const Destination& destination);
    bool isManual() const;
    void follow();
    void showProblems();

    SharedPreviewer previewer_;
    Destination present_;
    Target target_;
    std::vector<PreviewColumn> existingColumns_;
    QString unread_; ///< Why the query's columns are not listed.
    MappingModel* model_;
    QCheckBox* automatic_;
    QComboBox* method_;
    QComboBox* schema_;
    QComboBox* errors_;
    QLabel* effect_;
    QTableView* columns_;
    QLabel* problems_;
    QPushButton* rename_;
    Job queryJob_;
    Job tableJob_;
};

} // namespace millrace::ui
