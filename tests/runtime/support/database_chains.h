#pragma once

#include <QStringList>

namespace millrace::test {

/// Fails the test unless random chains of steps give the same rows folded as row by row. `database` is M, which
/// `tables` know as `Db`. MILLRACE_SEEDS runs more of them, and MILLRACE_SEED is the first.
void compareRandomChains(const QString& database, const QStringList& tables, int usualSeeds = 40);

} // namespace millrace::test
