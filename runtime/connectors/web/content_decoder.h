#pragma once

#include <QByteArrayList>

#include <functional>
#include <memory>

namespace millrace::web {

/// Undoes the compression of an answer as it arrives. Unlike libcurl, it can tell whether the stream came to its end.
class ContentDecoder {
public:
    using Sink = std::function<void(QByteArrayView)>;

    static constexpr const char* accepted = "deflate, gzip, br, zstd";

    /// `codings` are in the order in which the server applied them. Throws a Failure for one that is not known.
    ContentDecoder(const QByteArrayList& codings, Sink sink);
    ~ContentDecoder();

    /// Throws a Failure if the bytes are not of their coding.
    void write(QByteArrayView bytes) { writeTo(0, bytes); }

    bool isComplete() const;

    class Stage;

private:
    void writeTo(size_t stage, QByteArrayView bytes);

    std::vector<std::unique_ptr<Stage>> stages_;
    Sink sink_;
};

} // namespace millrace::web
