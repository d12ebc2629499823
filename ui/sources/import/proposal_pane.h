#pragma once

#include "runtime/languages/infer/proposal.h"
#include "ui/kit/jobs/job.h"

#include <QScrollArea>

#include <atomic>

class QLabel;
class QProgressBar;
class QPushButton;

namespace millrace::ui {

class GlyphLabel;

/// Works out a proposal from a sample, then checks it against every row, and lists what the user should know of it.
class ProposalPane : public QScrollArea {
    Q_OBJECT

public:
    explicit ProposalPane(const Dataflow& dataflow);

    /// The line that says how far the check is. The caller must put it in a layout.
    QWidget* status() const { return status_; }

    void propose(const infer::Choices& choices);
    void clear();

    /// The latest, if it answers the latest choices.
    const std::optional<infer::Proposal>& proposal() const { return proposal_; }

    /// Whether the check is over or skipped, and nothing is known to be misread.
    bool isReady() const;

    /// For other work on the same files.
    const infer::Context& context() const { return context_; }

signals:
    void proposed(const millrace::infer::Proposal& proposal);
    void readyChanged(bool ready);

    /// These two are of the sample. The check's own progress and failure show here.
    void slow();
    void failed(const millrace::Failure& failure);

    /// The user wants a finding's alternative.
    void alternativeChosen(const millrace::infer::Finding& finding);

private:
    void start(infer::Depth depth);
    void take(infer::Proposal proposal);
    void fail(const Failure& failure);
    void list(const std::vector<infer::Finding>& findings);
    void finish(const QString& glyph, const QString& text);

    infer::Context context_;
    infer::Choices choices_;
    std::optional<infer::Proposal> proposal_;
    bool checking_ = false;
    std::shared_ptr<std::atomic<double>> done_;
    QWidget* status_;
    GlyphLabel* glyph_;
    QLabel* state_;
    QProgressBar* progress_;
    QPushButton* skip_;
    QTimer progressTimer_;
    Job job_;
};

} // namespace millrace::ui
