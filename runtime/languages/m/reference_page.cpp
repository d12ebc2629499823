#include "runtime/languages/m/reference_page.h"

#include "runtime/languages/m/standard.h"

#include <map>

namespace millrace::m {
namespace {

QString familyOf(const QString& name) {
    if (name.startsWith('#')) {
        return "Constructors";
    }
    return name.endsWith(".Type") && !standardLibrary()[name].is(Kind::Function) ? "Types" : name.section('.', 0, 0);
}

QString rowOf(const QString& name, const Library::Entry& entry) {
    const Function* function = entry.value.is(Kind::Function) ? &entry.value.function() : nullptr;
    const auto* builtin = dynamic_cast<const Builtin*>(function);
    QString declaration = builtin ? name + builtin->declaration().mid(builtin->name().size()) : name;
    if (entry.value.is(Kind::Number)) {
        declaration += " = " + entry.value.number().toString();
    }
    return "| `" + declaration + "` | " + QString(entry.description).replace('|', "\\|").replace('<', "\\<") + " |\n";
}

} // namespace

QString referencePage() {
    std::map<QString, std::map<QString, QString>> families;
    for (const auto [name, entry] : standardLibrary().entries().asKeyValueRange()) {
        families[familyOf(name)][name] = rowOf(name, entry);
    }
    QString page = "# M functions\n\n"
                   "Every name in Millrace's library. Where a result is declared `nullable`, a null first argument "
                   "gives null.\n"
                   "This page is generated: `millrace functions > docs/functions.md`.\n";
    for (const auto& [family, rows] : families) {
        page += "\n## " + family + "\n\n| Name | Description |\n|---|---|\n";
        for (const auto& [name, row] : rows) {
            page += row;
        }
    }
    return page;
}

} // namespace millrace::m
