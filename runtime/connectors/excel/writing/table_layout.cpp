#include "runtime/connectors/excel/writing/table_layout.h"

#include "model/failure.h"
#include "runtime/connectors/excel/sheet.h"

namespace millrace::excel {

TableLayout::TableLayout(const QDomElement& table, const QStringList& names)
    : table_(table), hasHeader_(table.attribute("headerRowCount", "1").toInt() > 0),
      hasTotals_(table.attribute("totalsRowCount").toInt() > 0),
      body_(areaOf(table.attribute("ref").toStdString()).adjusted(0, hasHeader_ ? 1 : 0, 0, hasTotals_ ? -1 : 0)) {
    constexpr qsizetype longestName = 255;
    const auto positionOf = [&](const QString& name) {
        const auto found = std::ranges::find_if(
            names, [&](const QString& own) { return own.compare(name, Qt::CaseInsensitive) == 0; });
        return found == names.end() ? -1 : found - names.begin();
    };
    for (const QDomElement& element : childrenOf(childOf(table, "tableColumns"), "tableColumn")) {
        const QString name = unescaped(element.attribute("name").toStdString());
        const QDomElement formula = childOf(element, "calculatedColumnFormula");
        const Column& column =
            columns_.emplace_back(Column{name, positionOf(name), formula.text(), false,
                                         QStringList{"1", "true"}.contains(formula.attribute("array"))});
        if (column.source >= 0 && !column.formula.isEmpty()) {
            throw Failure("The table '" + table.attribute("displayName") + "' computes its column '" + name +
                          "' by a formula. Rename or remove that column in the query.");
        }
        if (column.source < 0 && column.formula.isEmpty()) {
            throw Failure("The table '" + table.attribute("displayName") + "' has the column '" + name +
                          "', which the query lacks. Delete it in Excel if nothing needs it, or load into a sheet.");
        }
    }
    for (qsizetype source = 0; source < names.size(); ++source) {
        if (names[source].isEmpty() || names[source].size() > longestName || positionOf(names[source]) != source) {
            throw Failure("A table of Excel cannot have the column '" + names[source] +
                          "'. Its names have 1 to 255 characters, and differ by more than case.");
        }
        if (std::ranges::count(columns_, source, &Column::source) == 0) {
            if (table.attribute("tableType") == "queryTable") {
                throw Failure("Excel fills the table '" + table.attribute("displayName") +
                              "' from a query of its own, so it cannot gain the column '" + names[source] +
                              "'. Unlink it in Excel, or load into another table.");
            }
            columns_.push_back({names[source], source, {}, true});
        }
    }
    if (columns_.empty()) {
        throw Failure("A table of Excel needs at least one column.");
    }
}

QRect TableLayout::resize(int rows) {
    // Even an empty table has a row.
    const QRect filtered(QPoint(body_.left(), body_.top() - (hasHeader_ ? 1 : 0)),
                         QPoint(body_.left() + int(columns_.size()) - 1, body_.top() + std::max(rows, 1) - 1));
    const QRect all = filtered.adjusted(0, 0, 0, hasTotals_ ? 1 : 0);
    table_.setAttribute("ref", referenceOf(all));
    table_.removeAttribute("insertRow");
    removeChildren(table_, {"sortState"});
    if (QDomElement filter = childOf(table_, "autoFilter"); !filter.isNull()) {
        filter.setAttribute("ref", referenceOf(filtered));
        removeChildren(filter, {"filterColumn", "sortState"});
    }

    QDomElement list = childOf(table_, "tableColumns");
    int id = 0;
    for (const QDomElement& element : childrenOf(list, "tableColumn")) {
        id = std::max(id, element.attribute("id").toInt());
    }
    for (const Column& column : columns_) {
        if (column.isNew) {
            QDomElement added = addChild(list, "tableColumn");
            added.setAttribute("id", ++id);
            added.setAttribute("name", escaped(column.name).replace('\n', "_x000a_").replace('\t', "_x0009_"));
        }
    }
    list.setAttribute("count", int(columns_.size()));
    return all;
}

void TableLayout::follow(const Resizing& resizing) {
    const QList<QDomElement> elements = childrenOf(childOf(table_, "tableColumns"), "tableColumn");
    for (qsizetype at = 0; at < elements.size(); ++at) {
        columns_[at].formula = resizing.inFormula(columns_[at].formula, Resizing::Place::OwnColumn);
        childOf(elements[at], "calculatedColumnFormula").firstChild().setNodeValue(columns_[at].formula);
        const QDomElement total = childOf(elements[at], "totalsRowFormula");
        total.firstChild().setNodeValue(resizing.inFormula(total.text(), Resizing::Place::OwnSheet));
    }
}

} // namespace millrace::excel
