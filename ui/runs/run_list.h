#pragma once

#include "model/runs/run_record.h"

#include <QWidget>

class QComboBox;

namespace millrace::ui {

class DurationTrend;
class RowList;
class RunMonitor;
struct Row;

/// A run as an entry of a list, which names its dataflow unless that is `dataflow`.
Row rowOf(const RunRecord& run, const QString& dataflow);

/// Recent runs, of the open dataflow or of the whole workspace, over the trend of their durations.
class RunList : public QWidget {
    Q_OBJECT

public:
    explicit RunList(const RunMonitor& monitor);

    /// 0 while there are no runs. A run that starts becomes the chosen one.
    qint64 chosen() const { return chosen_; }
    int count() const;

signals:
    void chosenChanged();

private:
    void reload();
    void choose(qint64 id);

    const RunMonitor& monitor_;
    QComboBox* scope_;
    RowList* list_;
    DurationTrend* trend_;
    bool listsAll_ = false;
    qint64 newest_ = 0;
    qint64 chosen_ = 0;
};

} // namespace millrace::ui
