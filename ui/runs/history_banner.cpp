#include "ui/runs/history_banner.h"

#include "runtime/load/history/damage.h"

#include <QTimer>

namespace millrace::ui {

HistoryBanner::HistoryBanner(QString workspace) : workspace_(std::move(workspace)) {
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &HistoryBanner::look);
    timer->start(std::chrono::seconds(1));
}

void HistoryBanner::look() {
    const QString notice = history::damageNotice(workspace_);
    if (std::exchange(shown_, notice) == notice || notice.isEmpty()) {
        return;
    }
    showNote(notice, {{dismissal().label, [this] {
                           history::dismissDamageNotice(workspace_);
                           hide();
                       }}});
}

} // namespace millrace::ui
