#pragma once

#include "model/connections/credential.h"
#include "runtime/connections/access.h"
#include "runtime/database/database.h"

#include <deque>

namespace millrace::database::odbc {

/// One statement on a connection of its own, in a transaction that is never committed. What fails raises an error.
class Statement {
public:
    Statement(DataSource source, OdbcProperties properties, Patience patience);

    /// What the driver puts around a name.
    QString nameQuote() const;

    void prepare(const NativeQuery& query);
    void execute();
    void listTables();

    std::vector<Field> fields() const;

    /// False at the end.
    bool next();

    /// Each column can be read once, and in order. A value that M cannot hold is an error in its cell.
    m::Lazy cell(int column, Type type);

private:
    struct Parameter {
        QByteArray bytes;
        long length = 0;
    };

    void connect(OdbcProperties properties, Patience patience);
    void bind(int position, const m::Value& value);
    std::optional<QByteArray> bytesOf(int column, short form, int terminator);
    short check(short code) const;

    template <typename Call>
    short cancellable(Call call);

    DataSource source_;
    connections::Access::Place place_;
    std::deque<Parameter> parameters_;
    std::shared_ptr<void> connection_;
    std::shared_ptr<void> statement_;
};

QStringList installedDrivers();

} // namespace millrace::database::odbc
