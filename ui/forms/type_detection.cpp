#include "ui/forms/type_detection.h"

#include "runtime/languages/infer/proposal.h"

namespace millrace::ui {
namespace {

using Kind = PreviewCell::Kind;

bool allCells(const Preview& preview, qsizetype column, const std::function<bool(const PreviewCell&)>& holds) {
    return std::ranges::all_of(preview.rows, [&](const std::vector<PreviewCell>& row) {
        return row[column].kind == Kind::Null || holds(row[column]);
    });
}

/// Of the columns of text, by name, with the culture that they are written in.
sources::Import proposedForTexts(const FormContext& context, const QStringList& names, const std::stop_token& stop) {
    infer::Choices choices{.format = sources::Format::Entered, .cells = {names}};
    for (const std::vector<PreviewCell>& row : context.preview->rows) {
        QStringList& texts = choices.cells.emplace_back();
        for (const QString& name : names) {
            const PreviewCell& cell = row[context.sample.columns.indexOf(name)];
            texts << (cell.kind == Kind::Text ? cell.text : QString());
        }
    }
    const Dataflow& dataflow = context.insertion.dataflow;
    return names.isEmpty()
               ? sources::Import()
               : infer::propose(choices, infer::Depth::Sample, {dataflow.workspace(), dataflow.culture(), stop}).import;
}

} // namespace

transforms::Values detectedTypes(const FormContext& context, const std::stop_token& stop) {
    const transforms::Sample& sample = context.sample;
    QStringList names = sample.selected.isEmpty() ? sample.columns : sample.selected;
    names.removeIf([&](const QString& name) { return !isOfKind(transforms::ColumnKind::Text, sample.typeOf(name)); });
    QStringList texts = names;
    texts.removeIf([&](const QString& name) { return sample.typeOfValues(name) != "text"; });
    const sources::Import proposed = proposedForTexts(context, texts, stop);

    QVariantList changes;
    for (const QString& name : names) {
        QString type = sample.typeOfValues(name);
        const auto own = std::ranges::find(proposed.types, name, &sources::ColumnType::column);
        const auto isMended = [&](const sources::Replacement& replacement) {
            return replacement.columns.contains(name);
        };
        if (own != proposed.types.end() && std::ranges::none_of(proposed.replacements, isMended)) {
            type = own->type;
        } else if (type == "number" &&
                   allCells(*context.preview, sample.columns.indexOf(name), [](const PreviewCell& cell) {
                       return QString::number(cell.text.toLongLong()) == cell.text;
                   })) {
            type = "Int64.Type";
        }
        if (type != sample.typeOf(name)) {
            changes << transforms::rowsFor({name}, {{"type", transforms::dataTypeNamed(type).label}});
        }
    }
    if (changes.isEmpty()) {
        throw Failure(QObject::tr("The first rows show no better type than the columns have."));
    }
    return {{"changes", changes}, {"lossless", true}, {"culture", proposed.culture}};
}

} // namespace millrace::ui
