#pragma once

#include "ui/kit/widgets/banner.h"

namespace millrace::ui {

/// Tells that the workspace's run history was damaged and set aside, whichever process found it so.
class HistoryBanner : public Banner {
public:
    explicit HistoryBanner(QString workspace);

private:
    void look();

    QString workspace_;
    QString shown_;
};

} // namespace millrace::ui
