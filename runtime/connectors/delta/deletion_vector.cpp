#include "runtime/connectors/delta/deletion_vector.h"

#include "runtime/platform/storage.h"

#include <QUuid>
#include <QtEndian>

#include <roaring/roaring.h>
#include <zlib.h>

namespace millrace::delta {
namespace {

/// Z85, in which five characters give four bytes.
QByteArray fromBase85(const QString& text) {
    static const QString digits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    QByteArray bytes(text.size() / 5 * 4, '\0');
    for (qsizetype group = 0; group < text.size() / 5; ++group) {
        quint32 number = 0;
        for (const QChar digit : QStringView(text).sliced(group * 5, 5)) {
            number = (number * 85) + quint32(digits.indexOf(digit));
        }
        qToBigEndian(number, bytes.data() + (group * 4));
    }
    return bytes;
}

QString fileOf(const Snapshot& table, const QString& storage, const QString& place) {
    constexpr int uuidLength = 20;
    if (storage == "p") {
        return table.locate(place);
    }
    if (storage != "u" || place.size() < uuidLength) {
        throw table.refusal("stores a deletion vector as '" + storage + "', which Millrace cannot read");
    }
    const QString id = QUuid::fromRfc4122(fromBase85(place.right(uuidLength))).toString(QUuid::WithoutBraces);
    return platform::cleanPath(table.folder + '/' + place.chopped(uuidLength) + "/deletion_vector_" + id + ".bin");
}

/// Empty if they do not match their checksum.
QByteArray bytesOf(const Snapshot& table, const QJsonValue& descriptor) {
    const QString storage = descriptor[u"storageType"].toString();
    const QString place = descriptor[u"pathOrInlineDv"].toString();
    const qint64 size = std::max(0, descriptor[u"sizeInBytes"].toInt());
    if (storage == "i") {
        return fromBase85(place).left(size);
    }
    const QString path = fileOf(table, storage, place);
    QByteArray bytes;
    try {
        bytes = platform::storageOf(path).read(path, descriptor[u"offset"].toInteger() + 4, size + 4);
    } catch (const platform::Unreadable& failure) {
        throw Failure("Could not read this deletion vector: " + failure.cause + ".", {.file = path});
    }
    const bool whole =
        bytes.size() == size + 4 && qFromBigEndian<quint32>(bytes.constData() + size) ==
                                        crc32(0, reinterpret_cast<const Bytef*>(bytes.constData()), size);
    return whole ? bytes.first(size) : QByteArray();
}

} // namespace

DeletionVector::DeletionVector(const Snapshot& table, const QJsonObject& file) {
    const QJsonValue descriptor = file[u"deletionVector"];
    if (!descriptor.isObject() || descriptor[u"cardinality"].toInteger(-1) == 0) {
        return;
    }
    // The format's magic number, one bucket, and that bucket's key: the rows below 2^32.
    const QByteArray header = QByteArray::fromHex("d1d33964 0100000000000000 00000000");
    if (const QByteArray bytes = bytesOf(table, descriptor); bytes.startsWith(header)) {
        const QByteArrayView bitmap = QByteArrayView(bytes).sliced(header.size());
        if (roaring_bitmap_t* rows = roaring_bitmap_portable_deserialize_safe(bitmap.data(), bitmap.size())) {
            rows_.reset(rows, roaring_bitmap_free);
        }
    }
    if (!rows_ || qint64(roaring_bitmap_get_cardinality(rows_.get())) != descriptor[u"cardinality"].toInteger()) {
        throw table.refusal("has a deletion vector that is damaged or of an unknown format, for the file '" +
                            file[u"path"].toString() + "'");
    }
}

bool DeletionVector::contains(qint64 row) const {
    return rows_ && row == quint32(row) && roaring_bitmap_contains(rows_.get(), quint32(row));
}

std::vector<quint32> DeletionVector::rows() const {
    std::vector<quint32> all(rows_ ? roaring_bitmap_get_cardinality(rows_.get()) : 0);
    if (rows_) {
        roaring_bitmap_to_uint32_array(rows_.get(), all.data());
    }
    return all;
}

} // namespace millrace::delta
