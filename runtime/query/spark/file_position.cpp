#include "runtime/query/spark/file_position.h"

#include "runtime/query/spark/dialect.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/values/context/context.h"

#include <QRegularExpression>

#include <zlib.h>

namespace millrace::spark {
namespace {

bool areDistinct(QStringList names) {
    return names.removeDuplicates() == 0;
}

/// The last `depth` parts of each path.
QStringList endingsOf(const QStringList& files, int depth) {
    QStringList endings;
    for (const QString& file : files) {
        endings << file.section('/', -depth);
    }
    return endings;
}

/// It is a hash table, since Spark would search one map from its start.
QString lookupSql(const QString& name, const QStringList& names) {
    std::vector<QStringList> buckets((names.size() / 4) + 1);
    for (int position = 0; position < names.size(); ++position) {
        const QByteArray bytes = names[position].toUtf8();
        buckets[crc32(0, reinterpret_cast<const Bytef*>(bytes.constData()), bytes.size()) % buckets.size()]
            << dialect().text(names[position]) << QString::number(position);
    }
    QStringList maps;
    for (const QStringList& bucket : buckets) {
        maps << "map(" + bucket.join(", ") + ')';
    }
    const QString bucket = "CAST(crc32(CAST(" + name + " AS BINARY)) % " + QString::number(maps.size()) + " AS INT)";
    return "coalesce(" + dialect().list(maps) + '[' + bucket + "][" + name +
           "], raise_error('A file has another name on the cluster.'))";
}

} // namespace

QString filePositionSql(const QStringList& files) {
    if (!areDistinct(files)) {
        throw Refusal("Spark reads a Parquet file once, though it is listed twice.", m::currentSite.locate());
    }
    int depth = 1;
    while (!areDistinct(endingsOf(files, depth))) {
        ++depth;
    }
    const QStringList endings = endingsOf(files, depth);
    // Spark escapes any other character of a name, and not in each version alike. Decoding a path takes longer.
    static const QRegularExpression plain(R"(\A[A-Za-z0-9._=-]+\z)");
    return lookupSql(endings.filter(plain).size() == files.size()
                         ? "file_name"
                         : QString("substring_index(decoded_path, '/', -%1)").arg(depth),
                     endings);
}

} // namespace millrace::spark
