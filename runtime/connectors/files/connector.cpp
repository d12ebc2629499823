#include "runtime/connectors/files/connector.h"

#include "runtime/connectors/files/folders.h"
#include "runtime/connectors/files/places.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/values/binary.h"

namespace millrace::files {
namespace {

using namespace m;

/// The path argument of a function that has no options.
QString pathOf(Arguments given, const Host& host, const QString& function) {
    const Options options(given[1], function, {});
    return host.resolve(given[0].text());
}

Value fileContents(Arguments given, const Host& host) {
    const QString path = pathOf(given, host, "File.Contents");
    return host.seeksDestination ? make<Binary>(QByteArray(), path) : makeFileBinary(path);
}

void addFunctions(m::Library& library) {
    library.addImpure("File.Contents(path as text, optional options as nullable record) as binary",
                      "The bytes of a file. A relative path starts at the workspace.", fileContents);
    library.addImpure(
        "Folder.Files(path as text, optional options as nullable record) as table",
        "Lists the files in a folder and in all folders below it.",
        [](Arguments given, const Host& host) { return folderFiles(pathOf(given, host, "Folder.Files")); });
    library.addImpure("Folder.Contents(path as text, optional options as nullable record) as table",
                      "Lists the files and folders directly in a folder.", [](Arguments given, const Host& host) {
                          const QString path = pathOf(given, host, "Folder.Contents");
                          return host.seeksDestination ? placeAt(path) : folderContents(path);
                      });
}

} // namespace

Connector connector() {
    return {.name = "Files and folders", .addFunctions = addFunctions};
}

} // namespace millrace::files
