#pragma once

#include "model/dataflow/json_file.h"

namespace millrace {

/// A folder in the list of queries.
struct QueryGroup {
    QString id;
    QString name;
    QString parent; ///< The id of the group that it is in, if any.
};

/// Fabric's queryMetadata.json. A key is checked when it is read; those that Millrace does not know ride along.
class Metadata {
public:
    explicit Metadata(JsonFile file);

    const QByteArray& bytes() const { return file_.bytes(); }

    QString culture() const { return culture_; }
    std::optional<int> maxConcurrency() const { return maxConcurrency_; }
    bool allowFastCopy() const { return allowFastCopy_; }
    bool isStaged(const QString& query) const;
    bool isHidden(const QString& query) const;

    /// Like Fabric, these leave out a key that has its default value.
    Metadata withStaging(const QString& query, bool staged) const;
    Metadata withMaxConcurrency(std::optional<int> limit) const;
    Metadata withFastCopyAllowed(bool allowed) const;
    Metadata withCulture(const QString& culture) const;
    Metadata withHidden(const QString& query) const;
    Metadata withName(const QString& dataflow) const;

    /// A new entry, in place of any that an earlier query of that name has left.
    Metadata withNewQuery(const QString& query) const;
    Metadata withQueryRenamed(const QString& query, const QString& name) const;
    Metadata withoutQuery(const QString& query) const;

    /// Groups change no result, so whatever is malformed about them reads as no group.
    std::vector<QueryGroup> groups() const;
    QString groupOf(const QString& query) const; ///< An id, or empty.

    Metadata withNewGroup(const QString& name) const; ///< It comes last in `groups()`.
    Metadata withGroupRenamed(const QString& id, const QString& name) const;
    Metadata withoutGroup(const QString& id) const; ///< What it holds moves up a level.
    Metadata withQueryIn(const QString& query, const QString& groupId) const;

private:
    JsonFile withEntry(const QString& query) const;
    void checkGroupName(const QString& name, const QString& parent) const;

    JsonFile file_;
    QString culture_;
    std::optional<int> maxConcurrency_;
    bool allowFastCopy_;
};

} // namespace millrace
