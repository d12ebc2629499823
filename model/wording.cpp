#include "model/wording.h"

#include <QLocale>
#include <QStringList>

namespace millrace {

QString durationText(double milliseconds) {
    if (milliseconds < 999.5) {
        return QString("%1 ms").arg(qRound(milliseconds));
    }
    if (milliseconds < 59'950) {
        return QString("%1 s").arg(milliseconds / 1000, 0, 'f', 1);
    }
    const qint64 seconds = qRound64(milliseconds / 1000);
    if (seconds < 3600) {
        return QString("%1 min %2 s").arg(seconds / 60).arg(seconds % 60, 2, 10, QChar('0'));
    }
    return QString("%1 h %2 min").arg(seconds / 3600).arg(seconds / 60 % 60, 2, 10, QChar('0'));
}

QString countText(qint64 count) {
    return QLocale(QLocale::English, QLocale::UnitedStates).toString(count);
}

QString countText(qint64 count, const QString& one, const QString& many) {
    return countText(count) + ' ' + (count == 1 ? one : many);
}

QString sizeText(qint64 bytes) {
    return QLocale(QLocale::English).formattedDataSize(bytes, 1, QLocale::DataSizeSIFormat);
}

QString percentText(double share) {
    return QString::number(qRound64(100 * share)) + '%';
}

QString listText(const QStringList& names) {
    constexpr qsizetype named = 3;
    if (names.size() > named + 1) {
        return names.mid(0, named).join(", ") + " and " + countText(names.size() - named) + " more";
    }
    return names.size() < 2 ? names.value(0) : names.mid(0, names.size() - 1).join(", ") + " and " + names.back();
}

QString capitalized(const QString& text) {
    return text.left(1).toUpper() + text.mid(1);
}

} // namespace millrace
