#include "model/m/parser.h"
#include "model/m/printer.h"
#include "model/sources/web_request.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QTest>
#include <QUrl>
#include <QUrlQuery>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class PagingTest : public QObject {
    Q_OBJECT

private slots:
    void everyPageIsReadAndTheSettingsReadBack();
    void aServerThatIgnoresThePositionIsAnError();
    void headersFollowNoLinkToAnotherServer();
};

namespace {

using sources::WebRequest;
using Paging = WebRequest::Paging;

/// Five records in pages of two, by whichever way the path names.
Answer pageFor(const Asked& asked) {
    const QUrl url(asked.target);
    const QUrlQuery query(url);
    const auto number = [&](const char* name) { return query.queryItemValue(name).toInt(); };
    const int start =
        url.path() == "/pages" ? 2 * std::max(0, number("page") - 1) : number("offset") + number("cursor");
    QStringList rows;
    for (int at = start; at < std::min(start + 2, 5) && asked.headers["x-team"] == "blue"; ++at) {
        rows << QString(R"({"n": %1})").arg(at);
    }
    const auto next = [&](const QString& prefix) {
        return start + 2 < 5 ? '"' + prefix + QString::number(start + 2) + '"' : "null";
    };
    const QMap<QString, QString> marks{{"/links", R"("next": )" + next("/links?offset=")},

                                       {"/cursors", R"("meta": {"next_cursor": )" + next({}) + '}'},
                                       {"/pages", R"("page": 1)"},
                                       {"/offsets", R"("offset": 0)"}};
    return {('{' + marks[url.path()] + R"(, "data": {"items": [)" + rows.join(',') + "]}}").toUtf8()};
}

WebRequest requestFor(const WebServer& server, const QString& path) {
    return withLikelyPaging(WebRequest{.addressParts = {syntax::quoteText(server.url()), syntax::quoteText(path)},
                                       .query = {{"size", "\"2\""}},
                                       .headers = {{"X-Team", "\"blue\""}}},
                            pageFor({"GET", path, {{"x-team", "blue"}}}).body);
}

QString numbersOf(const WebRequest& request) {
    return evaluate("List.Transform(" + webRequestText(request) + ", each [n])", m::Folding::Auto);
}

const bool registered = registerSuite<PagingTest>();

} // namespace

void PagingTest::everyPageIsReadAndTheSettingsReadBack() {
    const WebServer server(pageFor);
    for (const auto& [path, paging] : {std::pair("/links", Paging::NextLink),
                                       {"/cursors", Paging::Cursor},
                                       {"/pages", Paging::PageNumber},
                                       {"/offsets", Paging::Offset}}) {
        const WebRequest request = requestFor(server, path);
        QCOMPARE(int(request.paging), int(paging));
        QCOMPARE(numbersOf(request), "{0, 1, 2, 3, 4}");
        const syntax::DocumentPtr written = syntax::parse(webRequestText(request));
        QVERIFY2(sources::readWebRequest(*std::get<syntax::ExpressionPtr>(written->root)) == request, path);
    }
}

void PagingTest::aServerThatIgnoresThePositionIsAnError() {
    const WebServer server(pageFor);
    WebRequest request = requestFor(server, "/pages");
    request.positionName = "p";
    QVERIFY(numbersOf(request).contains("the same page twice"));
}

void PagingTest::headersFollowNoLinkToAnotherServer() {
    const WebServer other(pageFor);
    const WebServer leading([&](const Asked&) {
        return Answer{QString(R"({"next": "%1", "data": {"items": [{"n": 1}]}})").arg(other.url("/links")).toUtf8()};
    });
    QVERIFY(numbersOf(requestFor(leading, "/links")).contains("leads to another server"));
    QCOMPARE(other.asked().size(), 0U);
}

} // namespace millrace::test

#include "paging_test.moc"
