#include "runtime/connectors/excel/writing/references.h"

namespace millrace::excel {
namespace {

using enum Resizing::Place;

void followIn(PackageEditor& package, const Resizing& resizing, const QString& part) {
    // A part that names no sheet is not held in memory.
    bool namesSheet = false;
    package.original().unpack(
        part, [&](std::string_view piece) { namesSheet = namesSheet || piece.find('!') != std::string_view::npos; });
    if (!namesSheet) {
        return;
    }
    QByteArray xml;
    package.original().unpack(part, [&](std::string_view piece) { xml += QByteArrayView(piece); });
    if (const QByteArray followed = resizing.inXml(xml, OtherSheet); followed != xml) {
        package.replace(part, followed);
    }
}

QStringList partsOf(const PackageEditor& package, const QStringList& owners, const QStringList& types) {
    QStringList parts;
    for (const QString& owner : owners) {
        for (const Relationship& related : package.original().relationshipsOf(owner)) {
            if (types.contains(related.type) && package.original().positionOf(related.part)) {
                parts << related.part;
            }
        }
    }
    return parts;
}

} // namespace

void followElsewhere(PackageEditor& package, const Resizing& resizing, const QString& ownSheetPart) {
    const QString& workbook = package.workbookPart();
    for (const QDomElement& name : childrenOf(childOf(package.edit(workbook), "definedNames"), "definedName")) {
        name.firstChild().setNodeValue(resizing.inFormula(name.text(), OtherSheet));
    }
    const QStringList sheets = partsOf(package, {workbook}, {"worksheet", "chartsheet"});
    for (const QString& part : sheets + partsOf(package, partsOf(package, sheets, {"drawing"}), {"chart"})) {
        if (part != ownSheetPart) {
            followIn(package, resizing, part);
        }
    }
    for (const QString& cache : partsOf(package, {workbook}, {"pivotCacheDefinition"})) {
        QDomElement source = childOf(childOf(package.edit(cache), "cacheSource"), "worksheetSource");
        if (source.hasAttribute("ref") && source.attribute("sheet").compare(resizing.sheet, Qt::CaseInsensitive) == 0) {
            source.setAttribute("ref", resizing.inFormula(source.attribute("ref"), OwnSheet));
        }
    }
}

} // namespace millrace::excel
