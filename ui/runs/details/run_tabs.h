#pragma once

#include "ui/runs/timeline/timeline_updater.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QStackedWidget;
class QTabBar;

namespace millrace::ui {

class ChangesPane;
class TextTableView;
class TimelineView;

/// The evaluations of a run as a timeline, as a table and as changes, with one selection and one search.
class RunTabs : public QWidget {
    Q_OBJECT

public:
    RunTabs();

    void present(const TimelineUpdater::Result& result);
    Grouping grouping() const;
    TimelineView& view() const { return *view_; }

signals:
    void groupingChanged();

private:
    QWidget* chartTools();
    void search();
    void showTab();

    QTabBar* tabs_;
    QComboBox* grouping_;
    QLineEdit* search_;
    QLabel* found_;
    TimelineView* view_;
    TextTableView* table_;
    ChangesPane* changes_;
    QStackedWidget* pages_;
    QWidget* chartTools_;
    ComparisonPtr comparison_;
};

} // namespace millrace::ui
