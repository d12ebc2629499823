#pragma once

#include "runtime/load/kql/session.h"
#include "tests/support/test_workspace.h"

namespace millrace::test {

/// A workspace with an empty KQL database, Db, and a session on it.
class TestDatabase : public TestWorkspace {
public:
    TestDatabase();

    QString folder() const { return path("Db.KQLDatabase"); }

    /// Such as "a:long, b:string | 1, x | 2, y", or "!" and the error.
    QString ask(const QString& query);

    /// Only the rows of that.
    QString rows(const QString& query) { return ask(query).section(" | ", 1); }

    kql::Session session;
};

} // namespace millrace::test
