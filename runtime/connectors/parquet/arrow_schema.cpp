#include "runtime/connectors/parquet/arrow_schema.h"

#include "runtime/connectors/parquet/thrift_reader.h"

#include <QtEndian>

/// The numbers of fields and types are those of Arrow's Message.fbs and Schema.fbs.
namespace millrace::parquet {
namespace {

[[noreturn]] void fail() {
    throw Damaged("The Arrow schema in its footer is damaged.");
}

/// A FlatBuffer, in which a table is known by its position. That of an absent one is 0.
class FlatBuffer {
public:
    explicit FlatBuffer(QByteArray bytes) : bytes_(std::move(bytes)) {}

    qint64 size() const { return bytes_.size(); }
    qint64 root() const { return follow(0); }

    template <typename T>
    T scalar(qint64 table, int id, T fallback) const {
        return place(table, id) == 0 ? fallback : read<T>(place(table, id));
    }

    qint64 child(qint64 table, int id) const { return place(table, id) == 0 ? 0 : follow(place(table, id)); }

    std::vector<qint64> children(qint64 table, int id) const {
        const qint64 list = child(table, id);
        std::vector<qint64> tables;
        for (qint64 i = 1; list != 0 && i <= read<quint32>(list); ++i) {
            tables.push_back(follow(list + (4 * i)));
        }
        return tables;
    }

    QString text(qint64 table, int id) const {
        const qint64 start = child(table, id);
        return start == 0 ? QString() : QString::fromUtf8(bytes_.mid(start + 4, read<quint32>(start)));
    }

private:
    template <typename T>
    T read(qint64 position) const {
        if (position < 0 || position + qint64(sizeof(T)) > size()) {
            fail();
        }
        return qFromLittleEndian<T>(bytes_.constData() + position);
    }

    qint64 follow(qint64 position) const { return position + read<quint32>(position); }

    qint64 place(qint64 table, int id) const {
        if (table == 0) {
            return 0;
        }
        const qint64 offsets = table - read<qint32>(table);
        const int slot = 4 + (2 * id);
        const int offset = slot < read<quint16>(offsets) ? read<quint16>(offsets + slot) : 0;
        return offset == 0 ? 0 : table + offset;
    }

    QByteArray bytes_;
};

ArrowType typeOf(const FlatBuffer& buffer, qint64 field) {
    using enum ArrowType::Kind;
    static const QHash<int, ArrowType::Kind> kinds = {{8, Date}, {9, Time}, {10, Timestamp}, {18, Duration}};
    static const QList<qint64> unitsPerSecond = {1, 1000, 1'000'000, 1'000'000'000};
    const ArrowType::Kind kind = kinds.value(buffer.scalar<quint8>(field, 2, 0), Other);
    if (kind == Other) {
        return {};
    }
    const int unit = buffer.scalar<qint16>(buffer.child(field, 3), 0, kind == Timestamp ? 0 : 1);
    if (unit < 0 || unit >= unitsPerSecond.size()) {
        fail();
    }
    // A date in days is always one to Parquet too.
    return kind == Date && unit == 0 ? ArrowType() : ArrowType{kind, unitsPerSecond[unit]};
}

} // namespace

QHash<QString, std::vector<ArrowType>> arrowTypes(const QByteArray& base64) {
    if (base64.isEmpty()) {
        return {};
    }
    // The message comes after its length, and in all but the oldest files after a marker.
    const QByteArray bytes = QByteArray::fromBase64(base64);
    const FlatBuffer buffer(bytes.mid(bytes.startsWith("\xFF\xFF\xFF\xFF") ? 8 : 4));
    QHash<QString, std::vector<ArrowType>> types;
    qint64 budget = buffer.size(); // Fields that share children could otherwise take for ever.
    for (const qint64 column : buffer.children(buffer.child(buffer.root(), 2), 1)) {
        std::vector<ArrowType> leaves;
        for (std::vector<qint64> pending = {column}; !pending.empty();) {
            const qint64 field = pending.back();
            pending.pop_back();
            const std::vector<qint64> inner = buffer.children(field, 5);
            if (budget -= 1 + std::ssize(inner); budget < 0) {
                fail();
            }
            if (inner.empty()) {
                leaves.push_back(typeOf(buffer, field));
            }
            pending.insert(pending.end(), inner.rbegin(), inner.rend());
        }
        types.insert(buffer.text(column, 0), leaves);
    }
    return types;
}

} // namespace millrace::parquet
