#include "runtime/infer/files.h"
#include "runtime/json/tabular.h"

#include "model/m/parser.h"
#include "runtime/engine/engine.h"
#include "runtime/m/values/list.h"
#include "runtime/plan/rows.h"

#include <QDir>

namespace millrace::infer {
namespace {

using sources::Format;
using sources::Import;
using sources::Part;

const QHash<QString, Format> formats = {
    {".csv", Format::Text},        {".tsv", Format::Text},        {".txt", Format::Text},
    {".xlsx", Format::Excel},      {".xlsm", Format::Excel},      {".xls", Format::Excel},
    {".xlsb", Format::Excel},      {".parquet", Format::Parquet}, {".json", Format::Json},
    {".jsonl", Format::JsonLines}, {".ndjson", Format::JsonLines}};

QStringList textsOf(const m::Value& table, const QString& column) {
    return plan::columnValues(table.table(), table.table().position(column)).list().texts();
}

std::vector<Part> workbookParts(const m::Table& items) {
    std::vector<Part> shown;
    std::vector<Part> hidden;
    for (const plan::Row& row : plan::readRows(items)) {
        const auto field = [&](const char* name) { return row[items.position(name)].get(); };
        const Part part{Part::Kind(sources::workbookKinds.indexOf(field("Kind").text())), {field("Item").text()}};
        if (!field("Name").text().startsWith("_xlnm.")) {
            (field("Hidden").logical() ? hidden : shown).push_back(part);
        }
    }
    shown.insert(shown.end(), hidden.begin(), hidden.end());
    return shown;
}

/// Lists of records go by their length. Any other part has a weight of 0 or less.
void collectJsonParts(const m::Value& value, const QStringList& path,
                      std::multimap<qint64, Part, std::greater<>>& parts) {
    constexpr qsizetype deepest = 4;
    if (value.is(m::Kind::List)) {
        if (json::holdsRecords(value.list())) {
            parts.emplace(value.list().count(), Part{Part::Kind::Records, path});
        } else {
            parts.emplace(-1, Part{Part::Kind::Values, path});
        }
    } else if (value.is(m::Kind::Record) && path.size() < deepest) {
        if (path.isEmpty()) {
            parts.emplace(0, Part{Part::Kind::Record});
        }
        for (const QString& name : value.record().names()->list()) {
            collectJsonParts(value.record().field(name).get(), path + QStringList(name), parts);
        }
    }
}

Import ofOneFile(const Import& import, const QString& path) {
    return {import.format, path, std::nullopt, {}, import.delimiter, import.encoding, import.part, import.cells};
}

} // namespace

Files::Files(const Context& context)
    : evaluator_(syntax::parse("#shared"), {.folder = context.workspace,
                                            .culture = &text::Culture::named(context.culture),
                                            .stop = context.stop,
                                            .engine = std::make_shared<Engine>()}),
      library_(evaluator_.evaluate()) {}

QStringList Files::extensionsIn(const QString& folder) {
    QStringList all = textsOf(evaluate({sources::listingOf({.path = folder})[0]}), "Extension");
    std::ranges::transform(all, all.begin(), [](const QString& extension) { return extension.toLower(); });
    QStringList distinct = all;
    distinct.removeDuplicates();
    std::ranges::stable_sort(distinct, std::greater(), [&](const QString& extension) {
        return std::pair(formats.contains(extension), all.count(extension));
    });
    return distinct;
}

QStringList Files::pathsOf(const Import& import) {
    if (!import.extension) {
        return {QDir(m::host().folder).absoluteFilePath(import.path)};
    }
    const m::Value listing = evaluate(sources::listingOf(import));
    QStringList paths = textsOf(listing, "Folder Path");
    std::ranges::transform(paths, textsOf(listing, "Name"), paths.begin(), std::plus<QString>());
    return paths;
}

std::vector<Part> Files::partsOf(const Import& import, const QString& path) {
    const m::Value source = evaluate({sources::recipeOf(ofOneFile(import, path))[0]});
    if (import.format == Format::Excel) {
        return workbookParts(source.table());
    }
    std::multimap<qint64, Part, std::greater<>> weighed;
    collectJsonParts(source, {}, weighed);
    std::vector<Part> parts;
    std::ranges::transform(weighed, std::back_inserter(parts), [](const auto& each) { return each.second; });
    return parts;
}

plan::TableRef Files::open(const Import& import, const QString& path) {
    return &evaluate(sources::recipeOf(ofOneFile(import, path))).table();
}

m::Value Files::evaluate(const sources::Recipe& recipe) {
    return evaluator_.evaluateText(sources::letText(recipe), library_);
}

Format formatOf(const QString& path) {
    return formats.value("." + QFileInfo(path).suffix().toLower(), Format::Text);
}

} // namespace millrace::infer
