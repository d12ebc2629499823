#pragma once

#include <QScopeGuard>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>

namespace millrace::test {

/// Runs statements through Qt's driver, and gives the rows of the last as psql would. Throws if one fails.
inline QString runSqlite(const QString& path, const QStringList& statements) {
    const auto closing = qScopeGuard([&] { QSqlDatabase::removeDatabase(path); });
    QSqlDatabase file = QSqlDatabase::addDatabase("QSQLITE", path);
    file.setDatabaseName(path);
    file.open();
    QSqlQuery query(file);
    for (const QString& sql : statements) {
        if (!query.exec(sql)) {
            throw std::runtime_error(query.lastError().text().toStdString());
        }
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

inline QString runSqlite(const QString& path, const QString& sql) {
    return runSqlite(path, QStringList(sql));
}

} // namespace millrace::test
