#include "ui/forms/form_context.h"

#include "model/transforms/literals.h"

namespace millrace::ui {
namespace {

constexpr int mostCells = 100'000;

QString typeOf(const PreviewColumn& column) {
    switch (column.nested) {
    case PreviewColumn::Nested::Table:
        return "table";
    case PreviewColumn::Nested::Record:
        return "record";
    case PreviewColumn::Nested::List:
        return "list";
    default:
        return column.type;
    }
}

/// The one type of all values in a column, or "any".
QString seenType(const Preview& preview, std::size_t column) {
    const PreviewCell* first = nullptr;
    for (const std::vector<PreviewCell>& row : preview.rows) {
        const PreviewCell& cell = row[column];
        if (cell.kind == PreviewCell::Kind::Null || cell.kind == PreviewCell::Kind::Error) {
            continue;
        }
        first = first == nullptr ? &cell : first;
        if (cell.kind != first->kind) {
            return "any";
        }
    }
    const QString type = first == nullptr ? QString() : transforms::typedFor(first->literal).type;
    return type.isEmpty() ? "any" : type;
}

Preview firstRows(const Preview& preview) {
    const auto count = std::min<qsizetype>(std::ssize(preview.rows), profiledRows);
    return {preview.shape,
            preview.columns,
            {preview.rows.begin(), preview.rows.begin() + count},
            preview.hasMore || count < std::ssize(preview.rows)};
}

} // namespace

transforms::Sample sampleOf(const Preview& preview, const QStringList& selected) {
    transforms::Sample sample{.selected = selected};
    for (const PreviewColumn& column : preview.columns) {
        sample.columns << column.name;
        sample.types.insert(column.name, typeOf(column));
    }
    return sample;
}

Preview FormEvaluator::evaluate(const QString& m, int rows, const std::stop_token& stop) const {
    const transforms::Placed placed = insertion.with(m);
    return previewer.get().preview(QueryStep{placed.dataflow, placed.query, placed.step}, rows, stop, mostCells);
}

FormContext::FormContext(FormEvaluator evaluator, const Preview& input, const QStringList& selected)
    : FormEvaluator(std::move(evaluator)), preview(share(firstRows(input))), sample(sampleOf(input, selected)) {
    for (qsizetype column = 0; column < sample.columns.size(); ++column) {
        if (sample.typeOf(sample.columns[column]) == "any") {
            sample.seenTypes.insert(sample.columns[column], seenType(*preview, column));
        }
    }
    sample.texts = [shown = preview, names = sample.columns](const QString& name) {
        const qsizetype column = names.indexOf(name);
        QStringList texts;
        for (const std::vector<PreviewCell>& row : shown->rows) {
            if (column >= 0 && row[column].kind != PreviewCell::Kind::Null && !row[column].literal.isEmpty()) {
                texts << row[column].text;
            }
        }
        return texts;
    };
}

} // namespace millrace::ui
