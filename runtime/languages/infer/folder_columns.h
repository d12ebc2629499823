#pragma once

#include "runtime/languages/infer/proposal.h"

namespace millrace::infer {

/// Compares the columns of a folder's files, and reports those that are unlike the first.
class FolderColumns {
public:
    explicit FolderColumns(Proposal& proposal) : proposal_(proposal) {}

    /// `names` are those that the file itself gives its columns.
    void add(const QString& file, const QStringList& names, bool hasRows);

    /// What the query should look for in each file, so that all of these pass.
    QStringList expected() const;

    const QStringList& common() const { return inAll_; }

private:
    Proposal& proposal_;
    QString firstFile_;
    QStringList first_;
    QStringList inAll_;
    QStringList inAny_;
    int unlikeFiles_ = 0;
};

} // namespace millrace::infer
