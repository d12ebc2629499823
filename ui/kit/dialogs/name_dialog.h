#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace millrace::ui {

struct NameQuestion {
    QString title;
    QString description;
    QString suggestion;
};

/// Opens a dialog with one field. If `apply` throws a Failure, the dialog stays open and shows it.
void askName(QWidget* parent, const NameQuestion& question, const std::function<void(const QString&)>& apply);

} // namespace millrace::ui
