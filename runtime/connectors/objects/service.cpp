#include "runtime/connectors/objects/service.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/web/oauth.h"
#include "runtime/connectors/web/transfer.h"
#include "runtime/values/context/context.h"
#include "runtime/values/context/trace.h"

#include <QBuffer>
#include <QRandomGenerator>
#include <QXmlStreamReader>

namespace millrace::objects {
namespace {

using namespace std::chrono_literals;
using Fault = web::Attempt::Fault;

/// Amazon and Microsoft both ask for pauses that double, with a random part. Ten tries take about half a minute.
std::chrono::milliseconds pauseBefore(int retry, qint64 secondsAsked) {
    const qint64 longest = qint64(50) << retry;
    return std::max<std::chrono::milliseconds>(
        std::chrono::milliseconds(QRandomGenerator::global()->bounded(longest / 2, longest)),
        std::min(std::chrono::seconds(secondsAsked), 60s));
}

/// A server that is not there, or silent, is seldom back in a moment.
int mostTries(const Call& call, Fault fault) {
    if (call.isUpkeep) {
        return fault == Fault::NotReached || fault == Fault::TimedOut ? 1 : 4;
    }
    return fault == Fault::TimedOut ? 3 : fault == Fault::NotReached ? 6 : 10;
}

web::Request requestFor(const Call& call, QBuffer& content) {
    web::Request request{
        .headers = call.headers, .onlyHeaders = call.verb == "HEAD", .timeout = call.isUpkeep ? 5s : 30s};
    if (call.verb == "PUT") {
        content.setData(call.content);
        content.open(QIODevice::ReadOnly);
        request.upload = call.upload.value_or(web::Upload{&content, 0, content.size()});
    } else if (call.verb == "POST") {
        request.content = call.content;
    } else if (call.verb == "DELETE") {
        request.method = call.verb;
    }
    return request;
}

} // namespace

Service& Service::of(const ObjectLocation& location) {
    static std::mutex mutex;
    // Never destroyed, since threads may still be using one while the program ends.
    static auto* const all = new std::map<QString, std::unique_ptr<Service>>;
    ObjectLocation container = location;
    container.path.clear();
    const std::scoped_lock lock(mutex);
    std::unique_ptr<Service>& service = (*all)[container.toString()];
    if (!service) {
        service = location.service == ObjectLocation::Service::S3 ? s3Service(container) : azureService(container);
    }
    return *service;
}

/// Kept for a minute, since asking the keychain takes longer than a request.
SignIn Service::signIn() {
    if (!mayConnect(source_)) {
        throw Failure("This workspace wants to connect to " + source_.name + '.')
            .withMissingAccess({MissingAccess::Kind::Connection, source_.name});
    }
    const std::scoped_lock lock(signingIn_);
    if (signInExpiry_.hasExpired()) {
        signIn_ = SignIn::to(container_);
        signInExpiry_.setRemainingTime(signIn_.credential.method == Credential::Method::Anonymous ? 0min : 1min);
    }
    return signIn_;
}

void Service::forgetSignIn() {
    const std::scoped_lock lock(signingIn_);
    signInExpiry_ = {};
}

Answer Service::ask(const Call& call) {
    bool wasRefused = false;
    for (int tries = 1;; ++tries) {
        QBuffer content;
        web::Request request = requestFor(call, content);
        Answer answer;
        QBuffer body(&answer.body);
        body.open(QIODevice::WriteOnly);
        const web::Attempt tried = m::failOnError([&] {
            address(request, call, signIn());
            return web::attempt(source_, request, body);
        });
        static_cast<web::Response&>(answer) = tried.response;

        const bool isAnswered = tried.fault == Fault::None;
        const bool mayTellError = !answer.succeeded() || call.verb == "POST";
        const QString code = QString::fromLatin1(answer.headers.value(
            "x-ms-error-code", mayTellError ? textIn(answer.body, u"Code").toLatin1() : QByteArray()));
        const bool isBusy = QList{408, 429, 500, 502, 503, 504}.contains(answer.status) || asksForRetry(answer, code);
        const bool lacksContainer = code == "NoSuchBucket" || code == "ContainerNotFound";
        if (isAnswered && !isBusy) {
            if (!lacksContainer && ((answer.succeeded() && code.isEmpty()) || call.expected.contains(answer.status))) {
                return answer;
            }
            // The user may have given another credential since this one was read.
            if ((answer.status == 401 || answer.status == 403) && !std::exchange(wasRefused, true)) {
                if (const Credential refused = signIn().credential; refused.usesOAuth()) {
                    const connections::SeparateAccess access(m::stopToken());
                    web::forgetAccessToken(source_, refused);
                }
                forgetSignIn();
                continue;
            }
            refuse(call, answer, code);
        }
        if (tried.fault == Fault::Other || tries >= mostTries(call, tried.fault)) {
            isAnswered ? refuse(call, answer, code) : throw failure(call, tried.cause);
        }
        if (m::Trace* trace = m::currentTrace()) {
            trace->noteRetry(source_.name);
        }
        m::pause(pauseBefore(tries, tried.secondsToWait));
    }
}

void Service::refuse(const Call& call, const Answer& answer, const QString& code) const {
    const QString told = QString("answered %1 %2").arg(answer.status).arg(code).trimmed();
    if (answer.status == 401 || answer.status == 403 || code == "PublicAccessNotPermitted") {
        const bool writes = call.verb != "GET" && call.verb != "HEAD";
        const QString variables = source_.kind() == DataSource::Kind::S3 ? "AWS_*" : "AZURE_*";
        throw connections::signInFailure(source_, "The server " + told + (writes ? " when asked to write." : ".") +
                                                      " Where none is saved, the credential is from the " + variables +
                                                      " variables.");
    }
    if (code == "NoSuchBucket" || code == "ContainerNotFound") {
        throw failure(
            call,
            QString("there is no %1 '%2'").arg(code == "NoSuchBucket" ? "bucket" : "container", container_.container));
    }
    const QString message = textIn(answer.body, u"Message").section('\n', 0, 0).left(200).simplified();
    throw failure(call, "the server " + told + (message.isEmpty() ? QString() : " (" + message + ')'));
}

Failure Service::failure(const Call& call, const QString& why) const {
    ObjectLocation place = container_;
    place.path = call.key.isEmpty() ? call.parameters.value("prefix") : call.key;
    const QString verb = call.verb == "DELETE"                       ? "remove"
                         : call.verb == "PUT" || call.verb == "POST" ? "write"
                                                                     : "read";
    return Failure("Could not " + verb + " '" + place.usualAddress() + "': " + why + '.');
}

bool Service::putIfAbsent(const QString& key, const QByteArray& content) {
    Call call = putCall(key);
    call.content = content;
    call.headers.insert("if-none-match", "*");
    call.expected = {409, 412};
    if (ask(call).succeeded()) {
        checkConditions(call);
        return true;
    }
    // It may be our own, from a request whose answer was lost.
    return ask({.key = key}).body == content;
}

/// Some servers that speak S3 ignore the condition, and would let two writers overwrite one another's commits.
void Service::checkConditions(const Call& done) {
    if (!keepsConditions_ && ask(done).succeeded()) {
        throw failure(done, "the server ignores If-None-Match, without which a commit could overwrite another");
    }
    keepsConditions_ = true;
}

QString Service::textIn(const QByteArray& xml, QStringView element) {
    for (QXmlStreamReader reader(xml.trimmed()); !reader.atEnd();) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == element) {
            return reader.readElementText();
        }
    }
    return {};
}

} // namespace millrace::objects
