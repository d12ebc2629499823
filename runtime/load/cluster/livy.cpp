#include "runtime/load/cluster/livy.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/web/oauth.h"
#include "runtime/connectors/web/pages.h"

#include <QBuffer>
#include <QDeadlineTimer>
#include <QJsonArray>
#include <QJsonDocument>

namespace millrace::cluster {
namespace {

using namespace std::chrono_literals;

const QStringList endedStates{"shutting_down", "error", "dead", "killed", "success"};

/// Ever longer, so that a quick answer is seen at once and a slow one costs few requests.
class Pauses {
public:
    void take(const std::stop_token& stop) {
        const connections::SeparateAccess access(stop);
        m::pause(next_);
        next_ = std::min<std::chrono::milliseconds>(next_ + (next_ / 3), 1s);
    }

private:
    std::chrono::milliseconds next_ = 6ms;
};

QString lastLines(const QJsonValue& lines) {
    const QStringList all = lines.toVariant().toStringList();
    return all.mid(std::max<qsizetype>(0, all.size() - 3)).join(' ').simplified().right(400);
}

} // namespace

LivySession::LivySession(QString url, const std::stop_token& stop) : url_(std::move(url)) {
    constexpr int secondsWithoutClient = 600;
    while (url_.endsWith('/')) {
        url_.chop(1);
    }
    // Fabric shows the address with this ending.
    url_.chop(url_.endsWith("/sessions") ? 9 : 0);
    QJsonObject session =
        ask("POST", "/sessions", {{"kind", "pyspark"}, {"heartbeatTimeoutInSecond", secondsWithoutClient}}, stop);
    if (!session.contains("id")) {
        throw Failure("'" + url_ + "' does not answer as Livy does.");
    }
    path_ = "/sessions/" + QString::fromLatin1(QUrl::toPercentEncoding(session["id"].toVariant().toString()));
    try {
        const QDeadlineTimer patience(20min);
        for (Pauses pauses; session["state"] != "idle"; session = ask("GET", path_, {}, stop)) {
            if (endedStates.contains(session["state"].toString()) || patience.hasExpired()) {
                throw Failure("The cluster at " + url_ + " could not start a session. " + lastLines(session["log"]));
            }
            pauses.take(stop);
        }
    } catch (...) {
        close();
        throw;
    }
}

LivySession::~LivySession() {
    close();
}

/// If this fails, the server ends the session once it misses the client.
void LivySession::close() const {
    try {
        ask("DELETE", path_, {}, {});
    } catch (const std::exception&) {
        return;
    }
}

QJsonObject LivySession::ask(const QByteArray& verb, const QString& path, const QJsonObject& body,
                             const std::stop_token& stop) const {
    const connections::SeparateAccess access(stop);
    web::Request request{.url = url_ + path,
                         .headers = {{"content-type", "application/json"}, {"x-requested-by", "Millrace"}},
                         .timeout = verb == "DELETE" ? 5s : 60s};
    if (verb == "POST") {
        request.content = QJsonDocument(body).toJson(QJsonDocument::Compact);
    } else {
        request.method = verb;
    }
    const DataSource source = DataSource::web(request.url);
    const Credential credential = connections::credentialFor(source);
    if (credential.method == Credential::Method::Token) {
        web::requirePrivate(request.url);
    }
    QBuffer answer;
    answer.open(QIODevice::WriteOnly);
    web::Response response;
    try {
        response = web::send(source, web::signedIn(request, {}, source, credential), answer);
    } catch (const m::Error& error) {
        throw Failure("The cluster at " + url_ +
                      " does not answer: " + error.fields().message.text().section("': ", 1));
    }
    if (response.status == 401 || response.status == 403) {
        throw connections::signInFailure(source, QString("The server answered %1.").arg(response.status));
    }
    if (!response.succeeded() && !path_.isEmpty() &&
        (response.status == 404 || response.status == 400 || response.status == 500)) {
        throw Failure("The cluster at " + url_ + " has lost its session, as when its driver has ended.");
    }
    if (!response.succeeded()) {
        throw Failure(QString("The cluster at %1 answered %2. Is that the address of its Livy server?")
                          .arg(url_, QString::number(response.status)));
    }
    return QJsonDocument::fromJson(answer.data()).object();
}

QString LivySession::run(const QString& code, const std::stop_token& stop) const {
    QJsonObject statement = ask("POST", path_ + "/statements", {{"code", code}, {"kind", "pyspark"}}, stop);
    const QString own = path_ + "/statements/" + statement["id"].toVariant().toString();
    for (Pauses pauses; statement["state"] == "waiting" || statement["state"] == "running";
         statement = ask("GET", own, {}, stop)) {
        pauses.take(stop);
    }
    const QJsonValue output = statement.value("output");
    if (output["status"] != "ok") {
        throw Failure("The driver of the cluster at " + url_ + " failed. " +
                      (output["ename"].toString() + ' ' + output["evalue"].toString().left(1000)).simplified());
    }
    return output["data"]["text/plain"].toString();
}

} // namespace millrace::cluster
