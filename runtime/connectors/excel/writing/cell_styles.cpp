#include "runtime/connectors/excel/writing/cell_styles.h"

namespace millrace::excel {
namespace {

FormatKind kindOf(CellFormat format) {
    switch (format) {
    case CellFormat::Date:
        return FormatKind::Date;
    case CellFormat::DateTime:
        return FormatKind::DateTime;
    case CellFormat::Time:
        return FormatKind::Time;
    case CellFormat::Elapsed:
        return FormatKind::Elapsed;
    default:
        return FormatKind::Number;
    }
}

/// The same for two elements that differ only in the order of their attributes.
QString spellingOf(const QDomElement& element) {
    QStringList parts;
    const QDomNamedNodeMap attributes = element.attributes();
    for (int at = 0; at < attributes.size(); ++at) {
        parts << attributes.item(at).nodeName() + '=' + attributes.item(at).nodeValue();
    }
    parts.sort();
    for (QDomElement child = element.firstChildElement(); !child.isNull(); child = child.nextSiblingElement()) {
        parts << spellingOf(child);
    }
    return element.tagName() + '(' + parts.join(' ') + ')';
}

/// The position of the last child of a list. If an earlier one is just like it, that takes its place.
int settleLast(QDomElement list, const QString& name) {
    const QList<QDomElement> items = childrenOf(list, name);
    const auto first = std::ranges::find(items, spellingOf(items.last()), spellingOf);
    if (first != items.end() - 1) {
        list.removeChild(items.last());
    }
    list.setAttribute("count", childrenOf(list, name).size());
    return int(first - items.begin());
}

} // namespace

CellStyles::CellStyles(PackageEditor& package) : package_(package) {
    const std::vector<Relationship> related = package.original().relationshipsOf(package.workbookPart());
    if (const auto own = std::ranges::find(related, "styles", &Relationship::type); own != related.end()) {
        part_ = own->part;
        ownKinds_ = readFormats(package.original(), part_);
    } else {
        part_ = package.add(package.workbookPart(), "styles", plainStyles()).part;
    }
}

int CellStyles::styleOf(const StoredCell& cell, int own) {
    own = own < std::ssize(ownKinds_) ? std::max(0, own) : 0;
    const bool isShownRight =
        own > 0 && (cell.type != StoredCell::Type::Number ||
                    (ownKinds_[own] == kindOf(cell.format) && cell.format == CellFormat::General));
    if (isShownRight || (own == 0 && cell.format == CellFormat::General)) {
        return own;
    }
    if (!found_.contains({cell.format, own})) {
        found_[{cell.format, own}] = own > 0 ? adapt(own, cell.format) : find(cell.format);
    }
    return found_[{cell.format, own}];
}

int CellStyles::adapt(int own, CellFormat format) {
    QDomElement styles = childOf(package_.edit(part_), "cellXfs");
    const QDomElement original = childrenOf(styles, "xf").value(own);
    if (ownKinds_[own] == kindOf(format) && original.attribute("numFmtId").toInt() != 0) {
        return own;
    }
    const int numberFormat = numberFormatOf(format);
    QDomElement style = styles.appendChild(original.cloneNode()).toElement();
    style.setAttribute("numFmtId", numberFormat);
    style.setAttribute("applyNumberFormat", 1);
    return settleLast(styles, "xf");
}

int CellStyles::numberFormatOf(CellFormat format) {
    // Money has no symbol, since its type does not say which.
    static const std::map<CellFormat, int> builtIn{{CellFormat::General, 0},
                                                   {CellFormat::Heading, 0},
                                                   {CellFormat::Money, 4},
                                                   {CellFormat::Percentage, 10},
                                                   {CellFormat::Elapsed, 46}};
    if (builtIn.contains(format)) {
        return builtIn.at(format);
    }
    const QString code = format == CellFormat::Date   ? "yyyy-mm-dd"
                         : format == CellFormat::Time ? "hh:mm:ss"
                                                      : "yyyy-mm-dd hh:mm:ss";
    QDomElement formats =
        childOrNew(package_.edit(part_), "numFmts", {"fonts", "fills", "borders", "cellStyleXfs", "cellXfs"});
    int id = 164;
    // Conditional formats have ids of their own in the same range, so every one in the part counts.
    const QDomNodeList all = package_.edit(part_).elementsByTagName(formats.tagName().chopped(1));
    for (int at = 0; at < all.size(); ++at) {
        const QDomElement defined = all.item(at).toElement();
        if (defined.parentNode() == formats && defined.attribute("formatCode").remove('\\') == code) {
            return defined.attribute("numFmtId").toInt();
        }
        id = std::max(id, defined.attribute("numFmtId").toInt() + 1);
    }
    QDomElement added = addChild(formats, "numFmt");
    added.setAttribute("numFmtId", id);
    added.setAttribute("formatCode", code);
    formats.setAttribute("count", childrenOf(formats, "numFmt").size());
    return id;
}

int CellStyles::boldFont() {
    QDomElement fonts = childOf(package_.edit(part_), "fonts");
    if (childOf(fonts, "font").isNull()) {
        return 0;
    }
    QDomElement bold = fonts.appendChild(childOf(fonts, "font").cloneNode()).toElement();
    removeChildren(bold, {"b"});
    bold.insertBefore(addChild(bold, "b"), QDomNode());
    return settleLast(fonts, "font");
}

int CellStyles::find(CellFormat format) {
    const QDomElement styles =
        childOrNew(package_.edit(part_), "cellXfs", {"cellStyles", "dxfs", "tableStyles", "colors", "extLst"});
    childOrNew(styles, "xf"); // The first is that of every cell which names none.
    QDomElement style = addChild(styles, "xf");
    style.setAttribute("numFmtId", numberFormatOf(format));
    style.setAttribute("fontId", format == CellFormat::Heading ? boldFont() : 0);
    style.setAttribute(format == CellFormat::Heading ? "applyFont" : "applyNumberFormat", 1);
    for (const char* plain : {"fillId", "borderId", "xfId"}) {
        style.setAttribute(plain, 0);
    }
    return settleLast(styles, "xf");
}

} // namespace millrace::excel
