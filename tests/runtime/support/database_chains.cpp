#include "tests/runtime/support/database_chains.h"

#include "model/m/parser.h"
#include "runtime/query/remote/reading.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/random_chain.h"

#include <QTest>

namespace millrace::test {

void compareRandomChains(const QString& database, const QStringList& tables, int usualSeeds) {
    const int first = qEnvironmentVariableIntValue("MILLRACE_SEED");
    const int seeds =
        qEnvironmentVariableIsSet("MILLRACE_SEEDS") ? qEnvironmentVariableIntValue("MILLRACE_SEEDS") : usualSeeds;
    int inDatabase = 0;
    int differences = 0;
    for (int seed = first; seed < first + seeds && differences < 5; ++seed) {
        const auto [source, steps] = randomChain(seed, tables);
        const auto chain =
            syntax::parse("section S; Db = " + database + "; Source = " + source + "; Result = " + steps + ';');
        m::Evaluator rowWise(chain, testHost(m::Folding::Never));
        const QStringList expected = exactRows(rowWise, "Result");
        m::Evaluator folded(chain, testHost(m::Folding::Always));
        const QStringList actual = exactRows(folded, "Result");
        if (actual != expected) {
            ++differences;
            qWarning().noquote() << "seed" << seed << "\nlet Source =" << source << "in" << steps << "\nrow-wise:\n"
                                 << expected.join('\n').replace(QChar(0), "#(0000)") << "\nfolded:\n"
                                 << actual.join('\n').replace(QChar(0), "#(0000)");
        }
        inDatabase += actual.value(0).startsWith('[') && remote::runsOnServer(folded.member("Result").table()) ? 1 : 0;
    }
    qInfo() << seeds << "chains," << inDatabase << "with rows and wholly in the database";
    QCOMPARE(differences, 0);
    QVERIFY2(inDatabase > seeds / 20, "Too few chains exercise the database");
}

} // namespace millrace::test
