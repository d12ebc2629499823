#include "model/sources/sample_file.h"

#include "model/edits/linked_functions.h"
#include "model/edits/query_edits.h"
#include "model/m/parser.h"
#include "model/m/printer.h"

namespace millrace::sources {
namespace {

using syntax::quoteIdentifier;

/// Once the sample has left the folder, the first file stands in for it.
QString contentText(const Import& import, const QString& sample) {
    Recipe recipe = listingOf(import);
    recipe.push_back({"Navigation", [name = syntax::quoteText(sample)](const QString& input) {
                          return QString("(Table.SelectRows(%1, each [Name] = %2) & %1){0}[Content]").arg(input, name);
                      }});
    return letText(recipe);
}

Import ofOneFile(Import import, const QString& content, const QStringList& commonColumns) {
    const auto isRare = [&](const QString& column) { return !commonColumns.contains(column); };
    import.extension.reset();
    import.origin = content;
    std::erase_if(import.types, [&](const ColumnType& type) { return isRare(type.column); });
    std::erase_if(import.replacements, [&](Replacement& each) {
        each.columns.removeIf(isRare);
        return each.columns.isEmpty();
    });
    return import;
}

/// The query of the sample's content, by way of the function's link and its parameter.
const Query* contentQueryOf(const Dataflow& dataflow, const Import& import) {
    const syntax::DocumentPtr name = syntax::parse(import.transformer);
    const Query* function = dataflow.find(syntax::nameOf(*std::get<syntax::ExpressionPtr>(name->root)));
    if (function == nullptr || dataflow.find(function->madeFrom) == nullptr) {
        return nullptr;
    }
    for (const QString& parameter : parametersUsedBy(dataflow, function->madeFrom)) {
        const Query* content = dataflow.find(syntax::nameOf(*dataflow.query(parameter).parameter.value().value));
        if (content != nullptr && content->steps.size() == listingOf(import).size() + 1) {
            return content;
        }
    }
    return nullptr;
}

} // namespace

SampleQueries withSampleQueries(const Dataflow& dataflow, const Import& import, const QString& sample,
                                const QStringList& commonColumns) {
    const QString content = dataflow.uniqueQueryName("Sample file");
    const QString parameter = dataflow.uniqueQueryName("File");
    const QString cleaner = dataflow.uniqueQueryName("Transform sample file");
    const QString function = dataflow.uniqueQueryName("Transform file");
    const Import folder{.path = import.path,
                        .extension = import.extension,
                        .origin = import.origin,
                        .files = import.files,
                        .transformer = quoteIdentifier(function),
                        .noFilesError = import.noFilesError};
    const QString parameterText = QString("%1 meta [IsParameterQuery = true, IsParameterQueryRequired = true, Type = "
                                          "type binary, BinaryIdentifier = %1]")
                                      .arg(quoteIdentifier(content));

    Dataflow added = withUnboundQueries(
        dataflow, {{content, contentText(folder, sample)},
                   {parameter, parameterText},
                   {cleaner, letText(recipeOf(ofOneFile(import, quoteIdentifier(parameter), commonColumns)))}});
    added = withFunctionFrom(added, cleaner, function).withStaging(content, false).withStaging(cleaner, false);
    added = withQueryDescription(added, cleaner, "Steps that you add here are applied to every file.");
    return {added.withGroup({content, parameter, cleaner, function}, "Sample of " + queryNameFor(import)), folder,
            cleaner};
}

QString sampleOf(const Dataflow& dataflow, const Import& import) {
    const Query* content = contentQueryOf(dataflow, import);
    return content != nullptr ? textsIn(*content->steps.back().value).value(0) : QString();
}

Dataflow withSample(const Dataflow& dataflow, const Import& import, const QString& sample) {
    return sampleOf(dataflow, import).isEmpty()
               ? dataflow
               : dataflow.withQueryText(contentQueryOf(dataflow, import)->name, contentText(import, sample));
}

} // namespace millrace::sources
