#pragma once

#include "ui/forms/form_context.h"
#include "ui/kit/jobs/job.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace millrace::ui {

/// A line in a split's form. It reads every row in the background, to say how many pieces the longest has.
class SplitPartCounter : public QWidget {
public:
    /// `changed` is told the most pieces, or 0 whenever they are not known.
    SplitPartCounter(FormEvaluator evaluator, std::function<void(qint64)> changed);

    /// Starts on that M, unless it has already. Empty M hides the line.
    void count(const QString& probe);

    bool isCounting() const { return counting_; }

private:
    void finish(const QString& text, qint64 most);

    FormEvaluator evaluator_;
    std::function<void(qint64)> changed_;
    QLabel* state_;
    QPushButton* skip_;
    QString probe_;
    bool counting_ = false;
    Job job_;
};

} // namespace millrace::ui
