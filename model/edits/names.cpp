#include "model/edits/names.h"

#include "model/m/printer.h"

#include <QRegularExpression>

#include <algorithm>

namespace millrace {

void checkName(const QString& name, const char* kind) {
    if (name.trimmed().isEmpty()) {
        throw Failure(QString("A %1 needs a name.").arg(kind));
    }
    if (std::ranges::any_of(name, [](QChar c) { return c.category() == QChar::Other_Control; })) {
        throw Failure(QString("The name of a %1 cannot hold a line break or another control character.").arg(kind));
    }
}

void checkHidesNoFunction(const QString& name) {
    static const QRegularExpression libraryName(R"(^[A-Z]\w*\.[A-Z]\w*$)");
    if (libraryName.match(name).hasMatch()) {
        throw Failure(
            QString("The name \"%1\" is taken: the M already uses it for something of the library.").arg(name));
    }
}

QString renamedReference(const syntax::Reference& reference, const QString& name) {
    if (reference.section) {
        return syntax::quoteIdentifier(*reference.section) + '!' + syntax::quoteIdentifier(name);
    }
    return (reference.inclusive ? "@" : "") + syntax::quoteIdentifier(name);
}

QString qualified(const Dataflow& dataflow, const QString& query) {
    return renamedReference({.section = dataflow.document()->section()->name.text}, query);
}

} // namespace millrace
