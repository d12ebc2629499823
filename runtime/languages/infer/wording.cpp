#include "runtime/languages/infer/wording.h"

#include "runtime/values/conversion/conversion.h"

#include <QLocale>

namespace millrace::infer {

QString mention(const Cell& cell) {
    const m::Value& value = cell.value;
    const QString what = value.is(m::Kind::Text) ? quoted(value.text())
                         : value.isScalar() ? m::convert(value, m::Target::Text, text::Culture::named("en-US")).text()
                                            : "a " + m::kindName(value.kind()).toLower();
    return what + " in row " + counted(cell.row) + (cell.file.isEmpty() ? QString() : " of " + cell.file);
}

QString quoted(const QString& text) {
    constexpr qsizetype longest = 40;
    QString shown = text.size() > longest ? text.left(longest) + "…" : text;
    std::ranges::replace_if(shown, [](QChar unit) { return unit.category() == QChar::Other_Control; }, ' ');
    return '"' + shown + '"';
}

QString listed(const QStringList& names) {
    constexpr qsizetype most = 6;
    QStringList shown;
    std::ranges::transform(names.mid(0, most), std::back_inserter(shown), quoted);
    return shown.join(", ") + (names.size() > most ? QString(" and %1 more").arg(names.size() - most) : QString());
}

QString counted(qint64 number) {
    return QLocale(QLocale::English).toString(number);
}

} // namespace millrace::infer
