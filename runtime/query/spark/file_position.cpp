#include "runtime/query/spark/file_position.h"

#include "runtime/query/spark/dialect.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/values/context/context.h"

#include <QRegularExpression>
#include <QSet>

#include <map>
#include <span>

namespace millrace::spark {
namespace {

/// In UTF-8, by which Spark orders text.
using Position = std::pair<QByteArray, int>;

/// By the last `depth` parts of each path. Empty if they do not tell the files apart.
std::vector<Position> positionsOf(const QStringList& files, int depth) {
    std::map<QByteArray, int> positions;
    for (const QString& file : files) {
        if (!positions.try_emplace(file.section('/', -depth).toUtf8(), int(positions.size())).second) {
            return {};
        }
    }
    return {positions.begin(), positions.end()};
}

/// It halves the names, since Spark would search a map from its start.
QString searchSql(const QString& name, std::span<const Position> positions) {
    const size_t half = positions.size() / 2;
    const QString middle = dialect().text(QString::fromUtf8(positions[half].first));
    return half == 0 ? "IF(" + name + " = " + middle + ", " + QString::number(positions[0].second) +
                           ", raise_error('A file has another name on the cluster.'))"
                     : "IF(" + name + " < " + middle + ", " + searchSql(name, positions.first(half)) + ", " +
                           searchSql(name, positions.subspan(half)) + ')';
}

} // namespace

QString filePositionSql(const QStringList& files) {
    // Spark escapes any other character of a name, and not in each version alike. A path is always a URL.
    static const QRegularExpression plain(R"(/[A-Za-z0-9._=-]+\z)");
    const bool arePlain = files.filter(plain).size() == files.size();
    if (QSet<QString>(files.begin(), files.end()).size() < files.size()) {
        throw Refusal("Spark reads a Parquet file once, though it is listed twice.", m::currentSite.locate());
    }
    for (int depth = 1;; ++depth) {
        if (const std::vector<Position> positions = positionsOf(files, depth); !positions.empty()) {
            return searchSql(arePlain && depth == 1 ? "file_name"
                                                    : QString("substring_index(decoded_path, '/', -%1)").arg(depth),
                             positions);
        }
    }
}

} // namespace millrace::spark
