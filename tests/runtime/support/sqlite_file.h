#pragma once

#include <QScopeGuard>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>

namespace millrace::test {

/// Runs one statement through Qt's driver, and gives its rows as psql would. Throws if it fails.
inline QString runSqlite(const QString& path, const QString& sql) {
    const auto closing = qScopeGuard([&] { QSqlDatabase::removeDatabase(path); });
    QSqlDatabase file = QSqlDatabase::addDatabase("QSQLITE", path);
    file.setDatabaseName(path);
    file.open();
    QSqlQuery query(file);
    if (!query.exec(sql)) {
        throw std::runtime_error(query.lastError().text().toStdString());
    }
    QStringList rows;
    while (query.next()) {
        QStringList cells;
        for (int i = 0; i < query.record().count(); ++i) {
            cells << query.value(i).toString();
        }
        rows << cells.join('|');
    }
    return rows.join('\n');
}

} // namespace millrace::test
