#include "tests/runtime/support/kql_database.h"

#include "runtime/values/formats/plain_text.h"

namespace millrace::test {

TestDatabase::TestDatabase() : session(createItem(path(), ItemKind::KqlDatabase, "Db")) {}

QString TestDatabase::ask(const QString& query) {
    try {
        const kql::Answer answer = session.run(query, {});
        QStringList cells;
        for (qsizetype i = 0; i < answer.names.size(); ++i) {
            cells << answer.names[i] + ':' + kql::nameOf(answer.types[i]);
        }
        QStringList lines(cells.join(", "));
        for (const m::Row& row : answer.rows) {
            std::ranges::transform(row, cells.begin(), [](const m::Lazy& cell) {
                const m::Value& value = cell.get();
                const QString text =
                    value.is(m::Kind::Duration) ? kql::timespanText(value.ticks()) : m::toPlainText(value);
                return value.isNull() ? "null" : text.isEmpty() ? "''" : text;
            });
            lines << cells.join(", ");
        }
        return lines.join(" | ");
    } catch (const Failure& failure) {
        return '!' + failure.message();
    }
}

} // namespace millrace::test
