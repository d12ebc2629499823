#include "tests/support/servers/sharepoint_server.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSet>
#include <QUrlQuery>

namespace millrace::test {
namespace {

const QString library = "/sites/Sales/Shared Documents";

Answer json(const QJsonObject& body, int status = 200) {
    return {QJsonDocument(body).toJson(), status, {{"Content-Type", "application/json;odata=nometadata"}}};
}

Answer error(int status, const QString& message) {
    return json(
        {{"odata.error", QJsonObject{{"code", "-1"}, {"message", QJsonObject{{"lang", "en-US"}, {"value", message}}}}}},
        status);
}

QJsonArray parsed(QByteArray array) {
    return QJsonDocument::fromJson(array.replace('\'', '"')).array();
}

Answer pageOf(const QJsonArray& all, QUrl url) {
    QUrlQuery query(url);
    const int first = query.queryItemValue("$skiptoken").toInt();
    QJsonObject page{{"value", QJsonArray::fromVariantList(all.toVariantList().mid(first, 2))}};
    if (first + 2 < all.size()) {
        query.removeAllQueryItems("$skiptoken");
        query.addQueryItem("$skiptoken", QString::number(first + 2));
        url.setQuery(query);
        page["odata.nextLink"] = url.toString(QUrl::FullyEncoded);
    }
    return json(page);
}

QJsonArray itemsOf(const QMap<QString, QByteArray>& files) {
    QJsonArray items;
    QSet<QString> folders{""};
    for (const auto [path, content] : files.asKeyValueRange()) {
        if (const QString folder = path.section('/', 0, -2); !folders.contains(folder)) {
            folders << folder;
            items << QJsonObject{{"FileRef", library + '/' + folder}, {"FSObjType", 1}};
        }
        items << QJsonObject{{"FileRef", library + '/' + path},
                             {"FSObjType", 0},
                             {"Modified", "2024-05-01T10:00:00Z"},
                             {"Created", "2024-04-01T10:00:00Z"},
                             {"File", QJsonObject{{"Length", QString::number(content.size())}, {"ETag", "\"{1},1\""}}}};
    }
    return items;
}

QJsonArray fields() {
    QJsonArray all;
    for (const QStringList& field : {QStringList{"ID", "ID", "Counter"},
                                     {"Title", "Title", "Text"},
                                     {"Net_x0020_goal", "Net goal", "Number"},
                                     {"Due", "Due", "DateTime"},
                                     {"Region", "Region", "Lookup"}}) {
        all << QJsonObject{{"InternalName", field[0]},
                           {"EntityPropertyName", field[0]},
                           {"Title", field[1]},
                           {"TypeAsString", field[2]},
                           {"LookupField", "Title"}};
    }
    return all;
}

const QByteArray targets = R"([
    {'Id': 1, 'ID': 1, 'Title': 'Q1', 'Net_x0020_goal': 1.5, 'Due': '2024-03-31T00:00:00Z', 'RegionId': 7},
    {'Id': 2, 'ID': 2, 'Title': 'Q2', 'Net_x0020_goal': null, 'Due': null, 'RegionId': null},
    {'Id': 5, 'ID': 5, 'Title': 'Q3', 'Net_x0020_goal': 3, 'Due': null, 'RegionId': 8}])";
const QByteArray regions =
    R"([{'Id': 1, 'Region': {'Id': 7, 'Title': 'North'}}, {'Id': 2}, {'Id': 5, 'Region': {'Id': 8, 'Title': 'South'}}])";

} // namespace

SharePointServer::SharePointServer(QMap<QString, QByteArray> files)
    : files_(std::move(files)), server_([this](const Asked& asked) { return answer(asked); }) {}

Answer SharePointServer::answer(const Asked& asked) {
    const QUrl url(server_.url(asked.target));
    const QString path = url.path().section("/sites/Sales/_api/web/", 1);
    if (asked.headers["authorization"] != "Bearer token") {
        return error(403, "Attempted to perform an unauthorized operation.");
    }
    if (throttled > 0) {
        --throttled;
        return {{}, 429, {{"Retry-After", "1"}}};
    }
    if (path == "lists") {
        return pageOf(
            url.query().contains("BaseType")
                ? QJsonArray{QJsonObject{{"Id", "d0c5"}, {"RootFolder", QJsonObject{{"ServerRelativeUrl", library}}}}}
                : parsed("[{'Id': '7a26', 'Title': 'Sales targets'}]"),
            url);
    }
    if (path == "lists(guid'd0c5')/items") {
        return pageOf(itemsOf(files_), url);
    }
    if (path == "lists(guid'7a26')/items") {
        return pageOf(parsed(url.query().contains("$expand=Region") ? regions : targets), url);
    }
    if (path == "lists(guid'7a26')/fields") {
        return pageOf(fields(), url);
    }
    if (path == "lists(guid'7a26')/DefaultView/ViewFields") {
        return json({{"Items", QJsonArray{"LinkTitle", "Region", "Net_x0020_goal"}}});
    }
    const QString file = path.section("GetFileByServerRelativePath(decodedurl='" + library + '/', 1)
                             .section("')/$value", 0, 0)
                             .replace("''", "'");
    return files_.contains(file) ? Answer{files_.value(file)} : error(404, "File Not Found.");
}

} // namespace millrace::test
