#include "runtime/web/http.h"

#include "runtime/connections/access.h"
#include "runtime/m/host.h"
#include "runtime/m/observer.h"

#include <QElapsedTimer>
#include <QFileDevice>
#include <QScopeGuard>

#include <curl/curl.h>

namespace millrace::web {
namespace {

constexpr int mostRetries = 3;
constexpr qint64 longestRetryAfter = 120;

m::Error requestError(const QUrl& url, const QString& cause) {
    return {"DataSource.Error", "Could not get '" + shown(url) + "': " + cause + '.', shown(url)};
}

/// Each thread keeps its connections open for its next request.
CURLM* connections() {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    thread_local const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi(
        started == CURLE_OK ? curl_multi_init() : nullptr, curl_multi_cleanup);
    return multi.get();
}

/// One attempt.
class Transfer {
public:
    Transfer(const Request& request, QIODevice& body) : request_(request), body_(body) {
        for (const auto [name, value] : request.headers.asKeyValueRange()) {
            const QByteArray line = value.isEmpty() ? name + ';' : name + ": " + value;
            headers_.reset(curl_slist_append(headers_.release(), line.constData()));
        }
        set(CURLOPT_URL, request.url.toEncoded().constData());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_USERAGENT, "Millrace");
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_NOBODY, long(request.onlyHeaders));
        set(CURLOPT_HTTPHEADER, headers_.get());
        set(CURLOPT_ACCEPT_ENCODING, request.unpacks ? "" : nullptr);
        set(CURLOPT_ERRORBUFFER, message_.data());
        set(CURLOPT_WRITEDATA, this);
        set(
            CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t count, void* self) {
                return static_cast<Transfer*>(self)->write(bytes, qint64(count)) ? count : 0;
            });
        if (request.content) {
            set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(request.content->size()));
            set(CURLOPT_POSTFIELDS, request.content->constData());
        }
    }

    CURLcode run() {
        CURLM* multi = connections();
        curl_multi_add_handle(multi, easy_.get());
        const auto leaving = qScopeGuard([&] { curl_multi_remove_handle(multi, easy_.get()); });
        const std::stop_callback waking(m::host().stop, [multi] { curl_multi_wakeup(multi); });
        QElapsedTimer silence;
        silence.start();
        curl_off_t moved = 0;
        for (int running = 1; curl_multi_perform(multi, &running) == CURLM_OK && running > 0;) {
            m::checkCancelled();
            const curl_off_t now = amount(CURLINFO_SIZE_DOWNLOAD_T) + amount(CURLINFO_SIZE_UPLOAD_T);
            if (std::exchange(moved, now) != now) {
                silence.start();
            } else if (silence.elapsed() >= request_.patience.count()) {
                throw requestError(request_.url, QString("it timed out after %1 seconds without an answer")
                                                     .arg(double(request_.patience.count()) / 1000));
            }
            curl_multi_poll(multi, nullptr, 0, 100, nullptr);
        }
        if (!refusal_.isEmpty()) {
            throw requestError(request_.url, refusal_);
        }
        int left = 0;
        const CURLMsg* ended = curl_multi_info_read(multi, &left);
        return ended != nullptr ? ended->data.result : CURLE_FAILED_INIT;
    }

    Response response() const {
        long status = 0;
        curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
        Response response{int(status)};
        for (curl_header* header = nullptr;
             (header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header)) != nullptr;) {
            response.headers.insert(QByteArray(header->name).toLower(), header->value);
        }
        return response;
    }

    curl_off_t amount(CURLINFO what) const {
        curl_off_t value = 0;
        curl_easy_getinfo(easy_.get(), what, &value);
        return value;
    }

    QString cause(CURLcode code) const {
        return QString::fromUtf8(message_[0] != 0 ? message_.data() : curl_easy_strerror(code));
    }

private:
    template <typename T>
    void set(CURLoption option, T value) {
        curl_easy_setopt(easy_.get(), option, value);
    }

    bool write(const char* bytes, qint64 count) {
        constexpr qint64 harmless = qint64(256) << 20;
        constexpr qint64 greatestRatio = 200;
        written_ += count;
        if (written_ > harmless && written_ > greatestRatio * amount(CURLINFO_SIZE_DOWNLOAD_T)) {
            refusal_ = "it unpacks to more than 256 MB and 200 times its size";
        } else if (body_.write(bytes, count) != count) {
            refusal_ = "a temporary file cannot be written: " + body_.errorString();
        }
        return refusal_.isEmpty();
    }

    const Request& request_;
    QIODevice& body_;
    qint64 written_ = 0;
    QString refusal_;
    std::array<char, CURL_ERROR_SIZE> message_{};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

/// A POST is sent again only where the server says that it did nothing.
bool isWorthRetrying(const Request& request, CURLcode code, int status) {
    if (code != CURLE_OK) {
        return !request.content &&
               QList{CURLE_PARTIAL_FILE, CURLE_RECV_ERROR, CURLE_SEND_ERROR, CURLE_GOT_NOTHING, CURLE_HTTP2_STREAM}
                   .contains(code);
    }
    const QList<int> busy = request.content ? QList{429, 503} : QList{408, 429, 500, 502, 503, 504, 509};
    return busy.contains(status) && !request.ownStatuses.contains(status);
}

} // namespace

Response send(const DataSource& source, const Request& request, QIODevice& body) {
    const qint64 start = body.pos();
    for (int retries = 0;; ++retries) {
        body.seek(start);
        Transfer transfer(request, body);
        const CURLcode code = [&] {
            const auto place = connections::access().takeBriefly(source);
            const m::Idling idling;
            return transfer.run();
        }();
        Response response = transfer.response();
        if (retries == mostRetries || !isWorthRetrying(request, code, response.status)) {
            if (code != CURLE_OK) {
                throw requestError(request.url, transfer.cause(code));
            }
            return response;
        }
        const qint64 asked = transfer.amount(CURLINFO_RETRY_AFTER);
        if (asked > longestRetryAfter) {
            throw statusError(
                request.url, response.status,
                QString("it asks to wait %1 seconds, and the most is %2").arg(asked).arg(longestRetryAfter));
        }
        const m::SourceWait waiting(source.name);
        m::pause({std::max<m::Ticks>(asked * m::ticksPerSecond, (m::ticksPerSecond / 4) << retries)});
    }
}

QString shown(const QUrl& url) {
    return url.toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment);
}

m::Error statusError(const QUrl& url, int status, const QString& reason) {
    return {status == 404 ? "DataSource.NotFound" : "DataSource.Error",
            "Could not get '" + shown(url) + "': the server answered " + QString::number(status) +
                (reason.isEmpty() ? QString() : " (" + reason + ')') + '.',
            shown(url)};
}

} // namespace millrace::web
