#pragma once

#include "model/failure.h"
#include "ui/kit/widgets/notice.h"

namespace millrace::ui {

/// Says why the dataflow in `folder` cannot be opened, with the faulty line and a button that opens its file.
Notice::Content openFailureNotice(const QString& workspace, const QString& folder, const Failure& failure,
                                  const std::function<void()>& retry);

} // namespace millrace::ui
