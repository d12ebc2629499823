#pragma once

#include <QJsonObject>
#include <QStringList>

namespace millrace::test {

/// Writes a Delta table action by action, as another program might. In JSON that it is given, ' stands for ".
class ForeignTable {
public:
    explicit ForeignTable(QString folder);

    /// Each column is "name type", "name type physicalName id", or a field's JSON.
    ForeignTable& describe(const QStringList& columns, const QString& more = "{}", const QStringList& features = {});

    /// Writes the rows of a SELECT as a data file, and adds it.
    ForeignTable& add(const QString& name, const QString& select, const QString& more = "{}",
                      const QString& options = {});
    ForeignTable& action(const char* kind, const QString& json);
    ForeignTable& remove(const QString& name) { return action("remove", "{'path': '" + name + "'}"); }

    /// Adds a file again, with a deletion vector of these rows, inline or in a file.
    ForeignTable& deleteRows(const QString& name, const QList<quint16>& rows, bool inFile);

    void commit();

    static void run(const QString& sql);

    const QString folder;

private:
    QByteArray pending_;
    QHash<QString, QJsonObject> added_;
    int version_ = 0;
};

} // namespace millrace::test
