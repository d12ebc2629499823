#include "tests/support/servers/web_server.h"

#include <QTcpServer>

#include <httplib.h>

namespace millrace::test {

struct WebServer::State {
    void serve(const httplib::Request& request, httplib::Response& response) {
        Asked one{QString::fromStdString(request.method),
                  QString::fromStdString(request.target),
                  {},
                  QByteArray::fromStdString(request.body)};
        for (const auto& [name, value] : request.headers) {
            one.headers.insert(QString::fromStdString(name).toLower(), QString::fromStdString(value));
        }
        std::unique_lock lock(mutex);
        asked.push_back(one);
        busiest = std::max(busiest, ++busy);
        lock.unlock();
        const Answer given = answer(one);
        lock.lock();
        --busy;

        response.status = given.status;
        QMap<QString, QString> headers = given.headers;
        const std::string type =
            headers.contains("Content-Type") ? headers.take("Content-Type").toStdString() : "application/octet-stream";
        for (const auto [name, value] : headers.asKeyValueRange()) {
            response.set_header(name.toStdString(), value.toStdString());
        }
        if (!given.breaks) {
            return response.set_content(given.body.toStdString(), type);
        }
        response.set_content_provider(given.body.size(), type,
                                      [body = given.body](size_t, size_t, httplib::DataSink& sink) {
                                          sink.write(body.constData(), body.size() / 2);
                                          return false;
                                      });
    }

    std::function<Answer(const Asked&)> answer;
    httplib::Server server;
    int port = 0;
    std::mutex mutex;
    std::vector<Asked> asked;
    int busy = 0;
    int busiest = 0;
    std::thread thread;
};

WebServer::WebServer(std::function<Answer(const Asked&)> answer) : state_(new State{std::move(answer)}) {
    const auto serve = [this](const httplib::Request& request, httplib::Response& response) {
        state_->serve(request, response);
    };
    state_->server.Get(".*", serve).Post(".*", serve).Put(".*", serve).Delete(".*", serve).set_keep_alive_max_count(1);
    state_->port = state_->server.bind_to_any_port("127.0.0.1");
    state_->thread = std::thread([this] { state_->server.listen_after_bind(); });
    while (!state_->server.is_running()) {
        std::this_thread::yield();
    }
}

WebServer::~WebServer() {
    state_->server.stop();
    state_->thread.join();
}

QString WebServer::url(const QString& path) const {
    return "http://127.0.0.1:" + QString::number(state_->port) + path;
}

std::vector<Asked> WebServer::asked() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->asked;
}

int WebServer::busiest() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->busiest;
}

int freePort() {
    QTcpServer server;
    server.listen(QHostAddress::LocalHost);
    return server.serverPort();
}

int put(int port, const QString& target, const QMap<QString, QString>& headers, const QByteArray& body) {
    httplib::Headers sent;
    for (const auto [name, value] : headers.asKeyValueRange()) {
        sent.emplace(name.toStdString(), value.toStdString());
    }
    httplib::Client client("127.0.0.1", port);
    client.set_url_encode(false);
    const httplib::Result result =
        client.Put(target.toStdString(), sent, body.toStdString(), "application/octet-stream");
    return result ? result->status : 0;
}

GivenCredential::GivenCredential(const QString& source, QString members) {
    static int count = 0;
    name_ = "MILLRACE_CREDENTIAL_TEST" + QByteArray::number(++count);
    qputenv(name_, (R"({"source": ")" + source + "\", " + members.replace('\'', '"') + '}').toUtf8());
}

GivenCredential::~GivenCredential() {
    qunsetenv(name_);
}

} // namespace millrace::test
