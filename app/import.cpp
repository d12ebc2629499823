#include "app/commands.h"
#include "app/output.h"
#include "runtime/connectors/fabric/template.h"

#include <QDir>

namespace millrace::app {

int runImport(const QString& file, const QString& workspace) {
    printLine(fabric::importTemplate(file, QDir(workspace).absolutePath()));
    return exitDone;
}

} // namespace millrace::app
