#pragma once

#include <QString>

/// How amounts are put to the user, the same way in the window, the terminal and reports.
namespace millrace {

/// "38 ms", "4.1 s", "2 min 05 s", "1 h 02 min".
QString durationText(double milliseconds);

/// "3,000,000".
QString countText(qint64 count);

/// "1 row", "1,000 rows".
QString countText(qint64 count, const QString& one, const QString& many);

/// "508.2 MB", in powers of ten.
QString sizeText(qint64 bytes);

/// "37%", from 0.37.
QString percentText(double share);

/// "A", "A and B", "A, B, C and 4 more".
QString listText(const QStringList& names);

QString capitalized(const QString& text);

} // namespace millrace
