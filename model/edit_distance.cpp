#include "model/edit_distance.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace millrace {

std::optional<qsizetype> editDistance(QStringView from, QStringView to,
                                      const std::function<bool(qsizetype)>& isTooFar) {
    std::vector<qsizetype> row(to.size() + 1);
    std::iota(row.begin(), row.end(), qsizetype(0));
    for (const QChar unit : from) {
        qsizetype diagonal = row[0]++;
        for (qsizetype at = 1; at <= to.size(); ++at) {
            const qsizetype changed = diagonal + (unit == to[at - 1] ? 0 : 1);
            diagonal = std::exchange(row[at], std::min({changed, row[at] + 1, row[at - 1] + 1}));
        }
        if (isTooFar(std::ranges::min(row))) {
            return std::nullopt;
        }
    }
    return row.back();
}

} // namespace millrace
