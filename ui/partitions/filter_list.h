#pragma once

#include "model/dataflow/partitioning.h"

#include <QWidget>

class QBoxLayout;
class QLineEdit;
class QPushButton;
class QScrollArea;

namespace millrace::ui {

/// The names and filters of custom partitions, in the order in which they claim rows.
class FilterList : public QWidget {
    Q_OBJECT

public:
    explicit FilterList(const std::vector<Partitioning::Filter>& filters);

    /// Without the rows that were left blank.
    std::vector<Partitioning::Filter> filters() const;

signals:
    void edited();

private:
    using Filters = std::vector<Partitioning::Filter>;

    struct Line {
        QWidget* widget;
        QLineEdit* name;
        QLineEdit* m;
    };

    Filters typed() const;
    void present(const Filters& filters);
    void addLine(const Partitioning::Filter& filter, bool alone);
    void change(const std::function<void(Filters&)>& edit);

    QScrollArea* area_;
    QBoxLayout* list_;
    QPushButton* add_;
    std::vector<Line> lines_;
};

} // namespace millrace::ui
