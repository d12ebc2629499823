#pragma once

#include "model/failure.h"

#include <QJsonObject>
#include <QStringList>

#include <optional>

namespace millrace {

/// A file that holds a JSON object. It knows where each value stands, so that an error has a position and an edit
/// leaves every other byte alone. A path is the keys from the outermost object inwards.
class JsonFile {
public:
    /// Throws a Failure with the position if `bytes` are no JSON object. `name` is for messages.
    JsonFile(QByteArray bytes, QString name);

    /// An object with only its format version if there is no such file. Refuses a later version than the first.
    static JsonFile readIfPresent(const QString& path);

    /// Atomically.
    void save(const QString& path) const;

    const QByteArray& bytes() const { return bytes_; }
    const QJsonObject& root() const { return root_; }

    /// Each is empty for a key that is missing or null, and throws a Failure for a value of another type.
    /// `query` is named in that Failure.
    QJsonObject object(const QStringList& path, const QString& query = {}) const;
    std::optional<QString> text(const QStringList& path, const QString& query = {}) const;
    std::optional<bool> logical(const QStringList& path, const QString& query = {}) const;
    std::optional<int> wholeNumber(const QStringList& path, const QString& query = {}) const;

    Location locationOf(const QStringList& path) const;
    [[noreturn]] void fail(const QStringList& path, const QString& message, const QString& query = {}) const;

    /// Adds what is missing of the path, laid out like its neighbours.
    JsonFile with(const QStringList& path, const QJsonValue& value) const;
    JsonFile without(const QStringList& path) const;
    JsonFile withKeyRenamed(const QStringList& path, const QString& key) const;

private:
    QJsonValue typed(const QStringList& path, QJsonValue::Type type, const char* wanted, const QString& query) const;
    Location locate(qsizetype offset) const;

    QByteArray bytes_;
    QString name_;
    QJsonObject root_;
};

} // namespace millrace
