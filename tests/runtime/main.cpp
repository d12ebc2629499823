#include "runtime/connectors/objects/finder.h"
#include "tests/support/suite.h"

#include <QCoreApplication>

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    millrace::objects::installStorage();
    return millrace::test::runSuites(QCoreApplication::arguments());
}
