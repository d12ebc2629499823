#include "model/transforms/probes.h"

#include "model/m/printer.h"

namespace millrace::transforms {
namespace {

QString listOfTexts(QStringList texts) {
    std::ranges::transform(texts, texts.begin(), syntax::quoteText);
    return '{' + texts.join(", ") + '}';
}

QString counts(const QString& table, const QStringList& keys, const QString& other, const QStringList& otherKeys) {
    const QString nested = syntax::quoteText(keys.join(QString()) + " matches"); // Longer than any key's name.
    return QString("Table.RowCount(%1), Table.RowCount(Table.NestedJoin(Table.SelectColumns(%1, %2), %2, %3, %4, %5, "
                   "JoinKind.LeftAnti))")
        .arg(table, listOfTexts(keys), other, listOfTexts(otherKeys), nested);
}

} // namespace

QString piecesProbe(const Transform& split, Values values, const Sample& sample) {
    if (split.probe.parts.empty() || !write(split, values).used.contains("names")) {
        return {};
    }
    if (split.derive) {
        split.derive(values, sample);
    }
    const Written written = write({.fields = split.fields, .m = split.probe}, values);
    return written.problem.isEmpty() ? written.m : QString();
}

QString distinctValuesProbe(const QString& input, const QString& column, const QString& search) {
    const QString name = syntax::quoteText(column);
    const QString distinct =
        QString("Table.Distinct(Table.RemoveRowsWithErrors(Table.SelectColumns(%1, {%2})))").arg(input, name);
    if (search.isEmpty()) {
        return distinct;
    }
    const QString shown =
        R"m(if v is date then Date.ToText(v, "yyyy-MM-dd", "") )m"
        R"m(else if v is datetime then DateTime.ToText(v, "yyyy-MM-dd HH:mm:ss.FFFFFFF", "") )m"
        R"m(else if v is datetimezone then DateTimeZone.ToText(v, "yyyy-MM-dd HH:mm:ss.FFFFFFFzzz", "") )m"
        R"m(else if v is time then Time.ToText(v, "HH:mm:ss.FFFFFFF", "") else Text.From(v, "") ?? "null")m";
    return QString("Table.SelectRows(%1, each let v = [%2] in Text.Contains(Text.Lower(%3), Text.Lower(%4)))")
        .arg(distinct, syntax::quoteFieldName(column), shown, syntax::quoteText(search));
}

QString matchCountsProbe(const Values& merge) {
    const QString first = merge["input"].toString();
    const QString second = merge["other"].toString();
    const QStringList keys = merge["columns"].toStringList();
    const QStringList otherKeys = merge["otherColumns"].toStringList();
    return '{' + counts(first, keys, second, otherKeys) + ", " + counts(second, otherKeys, first, keys) + '}';
}

} // namespace millrace::transforms
