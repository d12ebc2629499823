#include "runtime/connectors/web/transfer.h"

#include "runtime/connectors/web/connection_pool.h"
#include "runtime/connectors/web/content_decoder.h"
#include "runtime/values/context/context.h"

#include <QElapsedTimer>
#include <QScopeGuard>

namespace millrace::web {
namespace {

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
        // libcurl knows only where Debian keeps the authorities.
        if (const QByteArray authorities = qgetenv("SSL_CERT_FILE"); !authorities.isEmpty()) {
            set(CURLOPT_CAINFO, authorities.constData());
        }
        set(CURLOPT_NOBODY, long(request.onlyHeaders));
        set(CURLOPT_HTTPHEADER, headers_.get());
        set(CURLOPT_ACCEPT_ENCODING, request.unpacks ? ContentDecoder::accepted : nullptr);
        set(CURLOPT_HTTP_CONTENT_DECODING, 0L);
        set(CURLOPT_HEADERDATA, this);
        set(
            CURLOPT_HEADERFUNCTION, +[](char* bytes, size_t, size_t count, void* self) {
                static_cast<Transfer*>(self)->noteHeader({bytes, qsizetype(count)});
                return count;
            });
        set(CURLOPT_ERRORBUFFER, message_.data());
        set(CURLOPT_WRITEDATA, this);
        set(
            CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t count, void* self) {
                return static_cast<Transfer*>(self)->receive({bytes, qsizetype(count)}) ? count : 0;
            });
        if (request.content) {
            set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(request.content->size()));
            set(CURLOPT_POSTFIELDS, request.content->constData());
        }
        if (request.upload) {
            startUpload();
        }
        if (!request.method.isEmpty()) {
            set(CURLOPT_CUSTOMREQUEST, request.method.constData());
        }
        if (const std::optional<AwsSigning>& aws = request.aws) {
            set(CURLOPT_AWS_SIGV4, ("aws:amz:" + aws->region + ":s3").toUtf8().constData());
            set(CURLOPT_USERNAME, aws->keyId.toUtf8().constData());
            set(CURLOPT_PASSWORD, aws->secret.toUtf8().constData());
        }
    }

    CURLcode run(CURLM* multi) {
        curl_multi_add_handle(multi, easy_.get());
        const auto leaving = qScopeGuard([&] { curl_multi_remove_handle(multi, easy_.get()); });
        const std::stop_callback waking(m::stopToken(), [multi] { curl_multi_wakeup(multi); });
        QElapsedTimer silence;
        silence.start();
        curl_off_t moved = 0;
        for (int running = 1; curl_multi_perform(multi, &running) == CURLM_OK && running > 0;) {
            m::checkCancelled();
            const curl_off_t now = amount(CURLINFO_SIZE_DOWNLOAD_T) + amount(CURLINFO_SIZE_UPLOAD_T);
            if (std::exchange(moved, now) != now) {
                silence.start();
            } else if (silence.elapsed() >= request_.timeout.count()) {
                isSilent_ = true;
                return CURLE_OPERATION_TIMEDOUT;
            }
            curl_multi_poll(multi, nullptr, 0, 100, nullptr);
        }
        if (!refusal_.isEmpty()) {
            throw requestError(request_.url, refusal_);
        }
        int left = 0;
        const CURLMsg* ended = curl_multi_info_read(multi, &left);
        const CURLcode code = ended != nullptr ? ended->data.result : CURLE_FAILED_INIT;
        return code == CURLE_OK && isCutShort() ? CURLE_PARTIAL_FILE : code;
    }

    Response response() const {
        long status = 0;
        curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
        Response response{int(status)};
        for (curl_header* header = nullptr;
             (header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header)) != nullptr;) {
            const QByteArray name = QByteArray(header->name).toLower();
            const bool goesOn = header->index > 0 && name.endsWith("-encoding");
            response.headers.insert(name, (goesOn ? response.headers[name] + ", " : QByteArray()) + header->value);
        }
        return response;
    }

    curl_off_t amount(CURLINFO what) const {
        curl_off_t value = 0;
        curl_easy_getinfo(easy_.get(), what, &value);
        return value;
    }

    QString cause(CURLcode code) const {
        if (isSilent_) {
            return QString("it timed out after %1 seconds without an answer")
                .arg(double(request_.timeout.count()) / 1000);
        }
        if (code == CURLE_PARTIAL_FILE) {
            return "the answer was cut short";
        }
        return QString::fromUtf8(message_[0] != 0 ? message_.data() : curl_easy_strerror(code));
    }

private:
    template <typename T>
    void set(CURLoption option, T value) {
        curl_easy_setopt(easy_.get(), option, value);
    }

    void startUpload() {
        set(CURLOPT_UPLOAD, 1L);
        set(CURLOPT_INFILESIZE_LARGE, curl_off_t(request_.upload.value().size));
        set(CURLOPT_UPLOAD_BUFFERSIZE, long(512) << 10);
        set(CURLOPT_READDATA, this);
        set(
            CURLOPT_READFUNCTION, +[](char* bytes, size_t, size_t most, void* self) {
                return static_cast<Transfer*>(self)->provide(bytes, qint64(most));
            });
    }

    size_t provide(char* bytes, qint64 most) {
        const Upload& upload = request_.upload.value();
        const qint64 count = std::min(most, upload.size - uploaded_);
        if (!upload.device->seek(upload.offset + uploaded_) || upload.device->read(bytes, count) != count) {
            refusal_ = "what was to be sent cannot be read: " + upload.device->errorString();
            return CURL_READFUNC_ABORT;
        }
        uploaded_ += count;
        return count;
    }

    void noteHeader(QByteArrayView line) {
        hasAllHeaders_ = !line.startsWith("HTTP/") && (hasAllHeaders_ || line == "\r\n" || line == "\n");
    }

    /// Only the status of any other answer counts.
    bool wantsBody(int status) const { return status / 100 == 2 || request_.ownStatuses.contains(status); }

    void startBody() {
        const Response head = response();
        QByteArrayList codings;
        if (wantsBody(head.status)) {
            codings << head.headers.value(request_.unpacks ? "content-encoding" : "").split(',')
                    << head.headers.value("transfer-encoding").split(',');
        }
        decoder_.emplace(codings, [this](QByteArrayView bytes) { write(bytes); });
    }

    /// No exception may pass through libcurl.
    bool receive(QByteArrayView bytes) {
        try {
            if (!decoder_) {
                startBody();
            }
            decoder_->write(bytes);
        } catch (const std::exception& failure) {
            refusal_ = QString::fromUtf8(failure.what());
        }
        return refusal_.isEmpty();
    }

    void write(QByteArrayView bytes) {
        constexpr qint64 harmless = qint64(256) << 20;
        constexpr qint64 greatestRatio = 200;
        written_ += bytes.size();
        if (written_ > harmless && written_ > greatestRatio * amount(CURLINFO_SIZE_DOWNLOAD_T)) {
            throw Failure("it unpacks to more than 256 MB and 200 times its size");
        }
        if (!bytes.isEmpty() && body_.write(bytes.data(), bytes.size()) != bytes.size()) {
            throw Failure("a temporary file cannot be written: " + body_.errorString());
        }
    }

    /// In the ways that libcurl lets pass.
    bool isCutShort() {
        const Response head = response();
        if (!hasAllHeaders_ ||
            (head.status == 206 && !request_.headers.contains("range") && !request_.headers.contains("x-ms-range"))) {
            return true;
        }
        const bool isEmpty = request_.onlyHeaders || head.status == 204 || head.status == 304 ||
                             head.headers.value("content-length") == "0";
        return !isEmpty && receive({}) && !decoder_->isComplete();
    }

    const Request& request_;
    QIODevice& body_;
    bool hasAllHeaders_ = false;
    bool isSilent_ = false;
    qint64 uploaded_ = 0;
    std::optional<ContentDecoder> decoder_;
    qint64 written_ = 0;
    QString refusal_;
    std::array<char, CURL_ERROR_SIZE> message_{};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

Attempt::Fault faultOf(CURLcode code) {
    switch (code) {
    case CURLE_OK:
        return Attempt::Fault::None;
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
        return Attempt::Fault::NotReached;
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SEND_FAIL_REWIND:
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2_STREAM:
        return Attempt::Fault::Broken;
    case CURLE_OPERATION_TIMEDOUT:
        return Attempt::Fault::TimedOut;
    default:
        return Attempt::Fault::Other;
    }
}

} // namespace

Attempt attempt(const DataSource& source, const Request& request, QIODevice& body) {
    const std::shared_ptr<CURLM> connection = borrowConnection(source);
    Transfer transfer(request, body);
    const CURLcode code = transfer.run(connection.get());
    return {transfer.response(), faultOf(code), code == CURLE_OK ? QString() : transfer.cause(code),
            transfer.amount(CURLINFO_SIZE_DOWNLOAD_T), transfer.amount(CURLINFO_RETRY_AFTER)};
}

m::Error requestError(const QUrl& url, const QString& cause) {
    return {"DataSource.Error", "Could not get '" + shown(url) + "': " + cause + '.', shown(url)};
}

} // namespace millrace::web
