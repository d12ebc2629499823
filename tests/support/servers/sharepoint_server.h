#pragma once

#include "tests/support/servers/web_server.h"

#include <atomic>

namespace millrace::test {

/// Stands in for the site /sites/Sales, after Microsoft's reference of SharePoint's REST API. It wants the bearer token
/// `token`, gives two items a page, and has the library Shared Documents and the list Sales targets.
class SharePointServer {
public:
    /// The files are by their paths in the library.
    explicit SharePointServer(QMap<QString, QByteArray> files);

    QString site() const { return server_.url("/sites/Sales"); }
    const WebServer& web() const { return server_; }

    /// So many of the next requests are told to wait a second.
    std::atomic<int> throttled = 0;

private:
    Answer answer(const Asked& asked);

    QMap<QString, QByteArray> files_;
    WebServer server_;
};

} // namespace millrace::test
