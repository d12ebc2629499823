#pragma once

#include <QPoint>
#include <QString>

#include <functional>

class QWidget;

namespace millrace::ui {

/// Offers the types that Get data can give a column, at a global point.
void popUpTypes(QWidget* parent, QPoint at, const std::function<void(const QString& type)>& chosen);

} // namespace millrace::ui
