#pragma once

#include "model/kql/chart.h"

#include <QSharedPointer>

class QCPAxis;
class QCPAxisTicker;

namespace millrace::ui {

/// A value of an axis in full, such as "1,250", "3.2 ms" or "2001-03-04 08:00".
QString valueText(double value, kql::Chart::Axis::Scale scale, const QStringList& categories);

/// Places and labels the ticks of an axis, as many as fit its present length.
QSharedPointer<QCPAxisTicker> tickerFor(const QCPAxis& axis, kql::Chart::Axis::Scale scale,
                                        const QStringList& categories, bool wholeSteps);

/// On one line, and with its middle left out if it is longer than `most` characters.
QString shortened(const QString& text, int most);

} // namespace millrace::ui
