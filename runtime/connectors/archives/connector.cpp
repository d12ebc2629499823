#include "runtime/connectors/archives/connector.h"

#include "runtime/connectors/archives/zip_archive.h"
#include "runtime/connectors/files/folders.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/values/binary.h"

namespace millrace::archives {
namespace {

m::Value files(m::Arguments given, const m::Host& /*host*/) {
    constexpr int mostMegabytes = 1024;
    const m::Binary& content = given[0].binary();
    content.open(); // It counts as read.
    const QString name = content.name().isEmpty() ? "The binary" : content.name();
    const std::optional<ZipArchive> archive =
        content.hasLocalFile() ? ZipArchive::open(content.file(), name) : ZipArchive::fromBytes(content.bytes(), name);
    if (!archive) {
        throw m::dataFormatError(name + " is no zip archive, or it is cut short.");
    }
    std::vector<ListedFile> listed;
    for (const auto& [path, size, modified] : archive->members()) {
        const auto bytes = [zip = *archive, member = path] {
            return m::raisingFailures([&] { return m::makeBinary(zip.read(member, mostMegabytes).value()); });
        };
        const QString file = path.section('/', -1);
        listed.push_back({.content = m::Lazy::defer(bytes),
                          .name = file,
                          .folder = path.chopped(file.size()),
                          .size = size,
                          .modified = modified,
                          .readOnly = true,
                          .hidden = file.startsWith('.')});
    }
    return fileListing(listed, {});
}

void addFunctions(m::Library& library) {
    library.addImpure("Zip.Files(archive as binary) as table",
                      "Lists the files in a zip archive, as Folder.Files does. Power Query lacks it.", files);
}

} // namespace

Connector connector() {
    return {.name = "Zip archives", .addFunctions = addFunctions};
}

} // namespace millrace::archives
