#include "runtime/languages/infer/headings.h"

#include "runtime/languages/m/standard.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/rows.h"

namespace millrace::infer {
namespace {

const m::Function& function(const char* name) {
    return m::standardLibrary()[name].function();
}

bool isBlank(const m::Lazy& cell) {
    return cell.error() || cell.get().isNull() ||
           (cell.get().is(m::Kind::Text) && cell.get().text().trimmed().isEmpty());
}

m::TableRef withoutRepeatedHeaders(const m::TableRef& table) {
    const m::TableRef header = plan::slice(*table, 0, 1);
    const m::Value others = function("Table.RemoveMatchingRows")(table, function("Table.ToRecords")(header));
    return plan::append({header, &others.table()});
}

} // namespace

m::TableRef Headings::bodyOf(m::TableRef table) {
    QList<bool> blanks(table->width());
    if (import_.headerRow == 0) {
        std::ranges::transform(table->names()->list(), blanks.begin(), &QString::isEmpty);
        return renamed(*table, blanks);
    }
    table = plan::slice(*table, import_.headerRow - 1);
    for (const m::Row& header : plan::readRows(*table, 1)) {
        std::ranges::transform(header, blanks.begin(), isBlank);
    }
    m::Value body =
        function("Table.PromoteHeaders")(import_.dropsRepeatedHeaders ? withoutRepeatedHeaders(table) : table,
                                         m::makeRecord({{"PromoteAllScalars", true}}));
    const auto isPadded = [](const QString& name) { return name != name.trimmed(); };
    if (tidies_ && std::ranges::any_of(body.table().names()->list(), isPadded)) {
        import_.trimsNames = true;
        body = function("Table.TransformColumnNames")(body, m::standardLibrary()["Text.Trim"]);
    }
    return renamed(body.table(), blanks);
}

m::TableRef Headings::renamed(const m::Table& table, const QList<bool>& blanks) {
    QStringList names = table.names()->list();
    auto& renames = import_.renames;
    for (qsizetype column = 0; column < names.size(); ++column) {
        QString& name = names[column];
        const auto known = std::ranges::find(renames, name, &std::pair<QString, QString>::first);
        if (known != renames.end()) {
            name = known->second;
        } else if (const QString better = tidies_ ? newName(names, column, blanks[column]) : name; better != name) {
            renames.emplace_back(name, better);
            name = better;
        }
        if (blanks[column]) {
            madeUp_ << name;
        }
        spellings_.insert(name.toCaseFolded(), name);
    }
    return plan::relabel(table, m::Schema(names, table.schema().columns));
}

/// A table cannot store a column without a name, nor two whose names differ only by case.
QString Headings::newName(const QStringList& names, qsizetype column, bool isBlank) const {
    const QString wanted = isBlank ? "Column" + QString::number(column + 1) : names[column];
    const QString known = spellings_.value(wanted.toCaseFolded(), wanted);
    if (known == names[column] || (!isBlank && !names.contains(known))) {
        return known;
    }
    QString name = wanted;
    for (int number = 1; names.contains(name, Qt::CaseInsensitive); ++number) {
        name = wanted + '_' + QString::number(number);
    }
    return name;
}

} // namespace millrace::infer
