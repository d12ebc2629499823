#pragma once

#include "model/connections/credential.h"
#include "runtime/connectors/web/http.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/values/binary.h"

/// Getting what a web server has, with its credential and through its redirects, once in a run.
namespace millrace::web {

struct Page final : m::Remote {
    std::unique_ptr<QIODevice> open() const override { return m::openFile(*path); }
    QString file() const override { return *path; }

    std::shared_ptr<const QString> path;
    Response response;
};

/// What the M asks for.
struct Call {
    Request request;
    QString keyName;
    bool hasStamp = false; ///< The caller notes a version, by which a later run can tell that nothing has changed.
};

/// By the options of Web.Contents.
Call callOf(const QString& url, const m::Options& options);

void addToQuery(QUrl& url, const QString& name, const QString& value);
void addHeaders(Request& request, const m::Value& record);

/// With the proof of a credential. `keyName` is that of an API key in the query, if the M names one.
Request signedIn(Request request, const QString& keyName, const DataSource& source, const Credential& credential);

/// With `isRetry`, it asks the server even if the run has the answer.
std::shared_ptr<const Page> pageFor(const Call& call, bool isRetry = false);

/// For an API that answers in JSON, also when it refuses. An error has the server's own message, and its status as
/// code.
m::Value jsonFor(Call call);

/// The same call for the next page. Raises an error if that is on another server, which its headers are not meant for.
Call following(Call call, const QString& link);

} // namespace millrace::web
