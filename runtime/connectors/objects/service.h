#pragma once

#include "model/failure.h"
#include "runtime/connectors/objects/sign_in.h"
#include "runtime/connectors/web/http.h"

#include <QDateTime>
#include <QDeadlineTimer>

#include <memory>
#include <mutex>

namespace millrace::objects {

struct Object {
    QString key;
    qint64 size = 0;
    QString etag;
    QDateTime modified;
    bool isFolder = false;
};

using Parameters = QMap<QString, QString>;

struct Call {
    QByteArray verb = "GET";
    QString key; ///< Empty for the bucket or the container itself.
    Parameters parameters;
    QMap<QByteArray, QByteArray> headers;
    QByteArray content;
    std::optional<web::Upload> upload; ///< In the place of `content`.
    QList<int> expected;               ///< The statuses that are no failure, besides those of success.
    bool isUpkeep = false;             ///< It gives up soon, since it can be done another time.
};

struct Answer : web::Response {
    QByteArray body;
};

/// The requests of one bucket of S3 or one container of Azure. Any thread may make them. What fails throws a Failure.
class Service {
public:
    /// One for each bucket or container, which lasts as long as the process.
    static Service& of(const ObjectLocation& location);

    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    virtual ~Service() = default;

    /// Tries again, after ever longer pauses, while the server is busy or the connection breaks. So the call must do no
    /// harm if it is made twice.
    Answer ask(const Call& call);

    /// So that the next request looks for its credential anew.
    void forgetSignIn();

    /// False if the object exists with other content. It may have been made although this throws.
    bool putIfAbsent(const QString& key, const QByteArray& content);

    virtual std::optional<Object> describe(const QString& key) = 0;

    /// Adds one page of what lies directly under a prefix, and returns the marker of the next, if there is one.
    virtual QString listPage(const QString& prefix, const QString& marker, int most, std::vector<Object>& objects) = 0;

    virtual Call putCall(const QString& key) const = 0;
    virtual QByteArray rangeHeader() const = 0;

    /// An upload in parts, which count from 0. `finishUpload` takes what `putPart` gave for each.
    virtual QString startUpload(const QString& key) = 0;
    virtual QString putPart(const QString& key, const QString& upload, int number, const web::Upload& part) = 0;
    virtual void finishUpload(const QString& key, const QString& upload, const QStringList& parts, qint64 size) = 0;
    virtual void abortUploads(const QString& prefix) = 0;

    /// Such as "Could not read 's3://bucket/key': why."
    Failure failure(const Call& call, const QString& why) const;

protected:
    explicit Service(ObjectLocation container) : container_(std::move(container)), source_(container_.source()) {}

    const ObjectLocation& container() const { return container_; }

    /// Gives the request its address, and its proof of the credential.
    virtual void address(web::Request& request, const Call& call, const SignIn& signIn) = 0;

    /// Whether this service's own rules say to send the request again. `code` is its word for what went wrong.
    virtual bool asksForRetry(const Answer& answer, const QString& code) = 0;

    /// The text of the first element of that name. Empty if there is none.
    static QString textIn(const QByteArray& xml, QStringView element);

private:
    SignIn signIn();
    [[noreturn]] void refuse(const Call& call, const Answer& answer, const QString& code) const;
    void checkConditions(const Call& done);

    const ObjectLocation container_;
    const DataSource source_;
    std::mutex signingIn_;
    SignIn signIn_;
    QDeadlineTimer signInExpiry_;
    std::atomic<bool> keepsConditions_ = false;
};

std::unique_ptr<Service> s3Service(const ObjectLocation& bucket);
std::unique_ptr<Service> azureService(const ObjectLocation& container);

} // namespace millrace::objects
