#pragma once

#include "ui/document/editing_session.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QPushButton;
class QSpinBox;

namespace millrace::ui {

class RowList;
class RunOnBox;
class StepList;

/// The settings that decide how the selected query refreshes, each with its effect in words.
class LoadSettingsPane : public QWidget {
public:
    LoadSettingsPane(EditingSession& session, StepList& steps);

private:
    void showQuery();
    QString stagingEffect(const Query& query) const;
    QString fastCopyEffect(const Query& query) const;
    void showDestinations(const Query& query);
    void showPartitions(const Query& query);
    void showChecks(const Query& query);

    Document& document_;
    StepList& steps_;
    QCheckBox* staging_;
    QLabel* stagingEffect_;
    QCheckBox* required_;
    QLabel* fastCopyEffect_;
    QPushButton* split_;
    QWidget* requestsRow_;
    QSpinBox* requests_;
    QWidget* runOnRow_;
    RunOnBox* runOn_;
    RowList* destinations_;
    QPushButton* addDestination_;
    RowList* partitions_;
    RowList* checks_;
};

} // namespace millrace::ui
