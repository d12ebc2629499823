#pragma once

#include <QHash>
#include <QSet>
#include <QString>

#include <set>

namespace millrace {

/// Takes secrets out of messages, which quote values whole, in part, or as part of something else.
class Redactor {
public:
    /// Messages then have `name` in its place, if there is one. The server in an address is no part of the secret.
    void addSecret(const QString& value, const QString& name = {});

    /// A name that the record shows anyway, such as a query's, stays even if a secret contains it.
    void addName(const QString& name) { names_ << name; }

    /// An address always loses its query. It loses its path too, which can hold a key, unless this is called.
    void keepPaths() { keepsPaths_ = true; }

    QString redacted(const QString& message) const;

    /// Also without the strings that are long enough to be keys, whatever they were made from.
    QString redactedSql(const QString& sql) const;

private:
    void addRuns(QStringView text, const QString& label);
    QString withShortAddresses(const QString& message) const;
    QString withoutSecrets(const QString& message) const;

    QHash<size_t, QString> runs_; ///< The label for the hash of each run of characters that a secret has.
    std::set<qsizetype> runLengths_;
    QHash<QString, QString> shortSecrets_; ///< They could be any word, so they count only in quotes.
    QSet<QString> names_;
    bool keepsPaths_ = false;
};

} // namespace millrace
