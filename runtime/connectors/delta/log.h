#pragma once

#include "model/failure.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QMap>

#include <memory>
#include <optional>
#include <vector>

namespace millrace {
class Engine;
}

/// The transaction log of a Delta table. Millrace writes reader version 1 and writer version 2.
namespace millrace::delta {

inline constexpr int readerVersion = 1;
inline constexpr int writerVersion = 2;

/// The key of a column's metadata that holds `Field::mType`.
inline constexpr auto mTypeKey = "millrace.type";

struct Field {
    QString name;
    QString type; ///< As Delta spells it: "long", "decimal(19,4)", "struct".
    bool nullable = true;
    QString mType; ///< "time", "duration" or "datetimezone", which Delta lacks. Empty if `type` tells all.

    bool operator==(const Field&) const = default;
};

/// The files of a log, by version.
struct LogListing {
    QMap<qint64, QString> entries;
    QMap<qint64, QStringList> checkpoints; ///< Only those with all of their parts. Sidecars are not listed.

    static LogListing of(const QString& table);
};

/// A table as of one version, which is its newest unless another is asked for.
struct Snapshot {
    QString folder;
    qint64 version = -1;    ///< -1 if there is no table yet.
    qint64 checkpoint = -1; ///< The version of the newest sound one, if there is any.
    QJsonObject protocol;
    QJsonObject metadata;
    std::vector<Field> fields;
    QHash<QString, QJsonObject> files;        ///< The `add` actions, by path.
    QHash<QString, QJsonObject> tombstones;   ///< The `remove` actions, by path.
    QHash<QString, QJsonObject> transactions; ///< The `txn` actions, by application id.
    QStringList order;                        ///< The keys of `files`, oldest first.

    /// Throws a Failure that names what is damaged, or the feature that Millrace cannot read.
    /// A damaged checkpoint is passed over if the rest of the log can stand in for it.
    /// Reading a checkpoint takes an engine, and starts one if none is given.
    static Snapshot read(const QString& folder, std::shared_ptr<Engine> engine = {},
                         std::optional<qint64> version = {});

    bool exists() const { return version >= 0; }

    /// Without white space around it. The key's case does not matter.
    QString property(const QString& key) const;

    /// The columns, as the log spells them.
    QJsonArray schema() const;
    QStringList partitionColumns() const { return metadata["partitionColumns"].toVariant().toStringList(); }

    /// How columns are found in the data files: "none", by physical "name" or by "id".
    QString columnMapping() const;

    /// The file that a path of the log names. Throws a Failure for one that is in another storage than the table.
    QString locate(const QString& path) const;

    /// The data files on disk, oldest first.
    QStringList dataFiles() const;

    /// What the writer of a file noted of it, if anything.
    QJsonObject statisticsOf(const QString& path) const;

    /// Empty if its statistics do not tell.
    std::optional<qint64> rowsOf(const QString& path) const;

    /// Whether the statistics show that every file has every column, so that a reader need not open them all to see.
    bool filesAreAlike() const;

    /// Throws a Failure that names the rule or feature that forbids the write.
    void checkWritable(bool removesRows) const;

    Failure refusal(const QString& why) const;
};

/// The Delta type that holds the values of a `Field::mType`. Empty for any other word.
QString storedTypeOf(const QString& mType);

/// Whether a path of the log is on a server.
bool isRemote(const QString& path);

/// Tells apart the deletion vectors that one file has had. Empty if the action has none.
QString deletionVectorId(const QJsonObject& action);

QString logFolder(const QString& table);

/// What an entry says of its commit. Empty if it is missing, or does not start with that.
QJsonObject commitInfoOf(const QString& table, qint64 version);

/// Whether Millrace made the commit, by that operation.
bool isOwnCommit(const QJsonObject& info, const QString& operation);

/// A file of the log, such as `pathInLog(table, 7, ".json")`.
QString pathInLog(const QString& table, qint64 version, const QString& suffix);

/// One line of a log entry.
QByteArray actionLine(const char* kind, const QJsonObject& action);

} // namespace millrace::delta
