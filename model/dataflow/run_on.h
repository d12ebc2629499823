#pragma once

#include <QString>

namespace millrace {

/// Where a refresh computes a query's rows.
enum class RunOn : std::uint8_t {
    Machine,
    Cluster,     ///< Or here, if the cluster cannot.
    OnlyCluster, ///< It fails if the cluster cannot.
};

/// A Spark cluster.
struct Cluster {
    QString url;     ///< Of its Livy server. Empty if there is none.
    QString program; ///< The path of millrace on the workers, or the address of its tarball. Empty for the same path as
                     ///< here.

    bool operator==(const Cluster&) const = default;
};

} // namespace millrace
