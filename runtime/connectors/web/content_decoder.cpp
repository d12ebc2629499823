#include "runtime/connectors/web/content_decoder.h"

#include "model/failure.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

namespace millrace::web {

class ContentDecoder::Stage {
public:
    Stage() = default;
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;
    virtual ~Stage() = default;

    /// Takes bytes off the front of `input`, and returns how much of `output` it has filled.
    virtual size_t step(QByteArrayView& input) = 0;

    std::vector<char> output = std::vector<char>(1 << 16);
    bool ended = false;
};

namespace {

Failure invalid(const QString& coding, const char* reason) {
    return Failure("it is not valid " + coding + " (" + QString::fromUtf8(reason) + ')');
}

/// Any number of members, each with the header of gzip, that of zlib or none: servers send all three as "deflate".
class Inflater final : public ContentDecoder::Stage {
public:
    explicit Inflater(QString coding) : coding_(std::move(coding)) {
        if (inflateInit(&stream_) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~Inflater() override { inflateEnd(&stream_); }

    size_t step(QByteArrayView& input) override {
        if (!inMember_ && !startMember(input)) {
            return 0;
        }
        stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
        stream_.avail_in = uInt(input.size());
        stream_.next_out = reinterpret_cast<Bytef*>(output.data());
        stream_.avail_out = uInt(output.size());
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
            throw invalid(coding_, stream_.msg != nullptr ? stream_.msg : zError(status));
        }
        input = input.last(stream_.avail_in);
        ended = status == Z_STREAM_END;
        inMember_ = !ended;
        return output.size() - stream_.avail_out;
    }

private:
    bool startMember(QByteArrayView& input) {
        const auto isPadding = [](char byte) { return byte == 0 || byte == ' ' || byte == '\r' || byte == '\n'; };
        while (ended && !input.isEmpty() && isPadding(input.front())) {
            input = input.sliced(1);
        }
        if (input.isEmpty()) {
            return false;
        }
        constexpr int eitherHeader = MAX_WBITS + 32;
        const bool hasHeader = coding_ == "gzip" || input.front() == '\x1F' || (input.front() & 0x0F) == Z_DEFLATED;
        inflateReset2(&stream_, hasHeader ? eitherHeader : -MAX_WBITS);
        return true;
    }

    QString coding_;
    z_stream stream_{};
    bool inMember_ = false;
};

class Brotli final : public ContentDecoder::Stage {
public:
    size_t step(QByteArrayView& input) override {
        if (ended && !input.isEmpty()) {
            throw invalid("brotli", "there are bytes after its end");
        }
        size_t unread = input.size();
        size_t room = output.size();
        const auto* from = reinterpret_cast<const std::uint8_t*>(input.data());
        auto* to = reinterpret_cast<std::uint8_t*>(output.data());
        const auto result = BrotliDecoderDecompressStream(state_.get(), &unread, &from, &room, &to, nullptr);
        if (result == BROTLI_DECODER_RESULT_ERROR) {
            throw invalid("brotli", BrotliDecoderErrorString(BrotliDecoderGetErrorCode(state_.get())));
        }
        input = input.last(qsizetype(unread));
        ended = result == BROTLI_DECODER_RESULT_SUCCESS;
        return output.size() - room;
    }

private:
    std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> state_{
        BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance};
};

class Zstandard final : public ContentDecoder::Stage {
public:
    size_t step(QByteArrayView& input) override {
        if (ended && input.isEmpty()) {
            return 0; // Another call would start to wait for the next frame.
        }
        ZSTD_inBuffer from{input.data(), size_t(input.size()), 0};
        ZSTD_outBuffer to{output.data(), output.size(), 0};
        const size_t wanted = ZSTD_decompressStream(context_.get(), &to, &from);
        if (ZSTD_isError(wanted) != 0) {
            throw invalid("zstd", ZSTD_getErrorName(wanted));
        }
        input = input.sliced(qsizetype(from.pos));
        ended = wanted == 0;
        return to.pos;
    }

private:
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

std::unique_ptr<ContentDecoder::Stage> stageFor(const QString& coding) {
    if (coding == "gzip" || coding == "x-gzip" || coding == "deflate") {
        return std::make_unique<Inflater>(coding.section('-', -1));
    }
    if (coding == "br") {
        return std::make_unique<Brotli>();
    }
    if (coding == "zstd") {
        return std::make_unique<Zstandard>();
    }
    throw Failure("it is encoded as '" + coding + "', and Millrace knows only " + ContentDecoder::accepted);
}

} // namespace

ContentDecoder::ContentDecoder(const QByteArrayList& codings, Sink sink) : sink_(std::move(sink)) {
    constexpr size_t mostStages = 5;
    for (const QByteArray& written : codings) {
        const QString coding = QString::fromLatin1(written).trimmed().toLower();
        if (QStringList{"", "identity", "none", "chunked"}.contains(coding)) {
            continue;
        }
        if (stages_.size() == mostStages) {
            throw Failure("it is compressed more than five times over");
        }
        stages_.insert(stages_.begin(), stageFor(coding));
    }
}

ContentDecoder::~ContentDecoder() = default;

bool ContentDecoder::isComplete() const {
    return std::ranges::all_of(stages_, [](const auto& stage) { return stage->ended; });
}

void ContentDecoder::writeTo(size_t stage, QByteArrayView bytes) {
    if (stage == stages_.size()) {
        return sink_(bytes);
    }
    Stage& current = *stages_[stage];
    for (size_t filled = 0; !bytes.isEmpty() || filled == current.output.size();) {
        filled = current.step(bytes);
        writeTo(stage + 1, {current.output.data(), qsizetype(filled)});
    }
}

} // namespace millrace::web
