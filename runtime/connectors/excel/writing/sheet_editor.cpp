#include "runtime/connectors/excel/writing/sheet_editor.h"

#include "model/failure.h"
#include "runtime/connectors/excel/sheet.h"
#include "runtime/values/context/context.h"

#include <QRegularExpression>
#include <QXmlStreamReader>

namespace millrace::excel {
namespace {

QByteArray escapedXml(QStringView text) {
    return text.toString().toHtmlEscaped().toUtf8().replace('\r', "&#13;").replace('\n', "&#10;").replace('\t', "&#9;");
}

QByteArray attributesText(const QXmlStreamAttributes& attributes, const QStringList& without = {}) {
    QByteArray text;
    for (const QXmlStreamAttribute& attribute : attributes) {
        if (!without.contains(attribute.qualifiedName())) {
            text += ' ' + attribute.qualifiedName().toUtf8() + "=\"" + escapedXml(attribute.value()) + '"';
        }
    }
    return text;
}

} // namespace

/// Sorts the XML of a sheet into its frame and the cells that stay.
class SheetEditor::Reader {
public:
    Reader(SheetEditor& sheet, QRect replaced) : sheet_(sheet), replaced_(replaced), xml_(&sheet.file_) {
        xml_.setNamespaceProcessing(false);
    }

    QByteArray frame() {
        QByteArray text = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
        while (!xml_.atEnd()) {
            xml_.readNext();
            text += tokenText();
            if (xml_.isStartElement() && is(u"sheetData")) {
                while (xml_.readNextStartElement()) {
                    readRow();
                }
                text += tokenText();
            }
        }
        if (xml_.hasError()) {
            throw sheet_.package_.original().unreadable(sheet_.part_ + ": " + xml_.errorString());
        }
        return text;
    }

private:
    bool is(QStringView name) const {
        return xml_.qualifiedName().sliced(xml_.qualifiedName().indexOf(':') + 1) == name;
    }

    QByteArray tokenText() const {
        if (xml_.isStartElement()) {
            return '<' + xml_.qualifiedName().toUtf8() + attributesText(xml_.attributes()) + '>';
        }
        return xml_.isEndElement()   ? "</" + xml_.qualifiedName().toUtf8() + '>'
               : xml_.isCharacters() ? escapedXml(xml_.text())
                                     : QByteArray();
    }

    /// Up to the end of the element that has just started.
    QByteArray content() {
        QByteArray text;
        for (int depth = 1; xml_.readNext() != QXmlStreamReader::Invalid;) {
            depth += xml_.isStartElement() ? 1 : xml_.isEndElement() ? -1 : 0;
            if (depth == 0) {
                break;
            }
            text += tokenText();
        }
        return text;
    }

    /// A formula that several cells share is written in the first of them only.
    void refuseWiderFormula(const QByteArray& content) const {
        static const QRegularExpression range(R"re(^<[^>]* ref="([^"]*))re");
        const QString cells =
            content.contains(" ref=") ? range.match(QString::fromUtf8(content)).captured(1) : QString();
        if (!cells.isEmpty() && !replaced_.contains(areaOf(cells.toStdString()))) {
            throw Failure("In '" + sheet_.name_ + "', one formula fills " + cells +
                          ", of which only a part is in the table. Enter it again in the cells outside.");
        }
    }

    /// A row or a cell that does not say where it is comes after the one before it.
    void readRow() {
        m::checkCancelled();
        const QXmlStreamAttributes own = xml_.attributes();
        row_ = own.hasAttribute("r") ? own.value("r").toInt() - 1 : row_ + 1;
        const bool isReplaced = row_ >= replaced_.top() && row_ <= replaced_.bottom();
        Cells cells;
        for (int column = -1; xml_.readNextStartElement();) {
            const QXmlStreamAttributes attributes = xml_.attributes();
            column =
                attributes.hasAttribute("r") ? areaOf(attributes.value("r").toUtf8().toStdString()).left() : column + 1;
            const bool goes = replaced_.contains(column, row_);
            if (!is(u"c") || (goes && replaced_.height() == rowCount)) {
                xml_.skipCurrentElement();
                continue;
            }
            CellXml cell{attributes.value("s").toInt(), attributesText(attributes, {"r", "s"}), content()};
            if (goes) {
                refuseWiderFormula(cell.content);
            }
            if (!goes || row_ == replaced_.top()) {
                (goes ? sheet_.firstReplaced_ : cells)[column] = std::move(cell);
            }
        }
        // A filter that hid the old rows must not hide the new ones.
        if (!isReplaced || !cells.empty()) {
            sheet_.rows_[row_] = {attributesText(own, {"r", "spans", isReplaced ? "hidden" : ""}), std::move(cells)};
        }
    }

    SheetEditor& sheet_;
    QRect replaced_;
    QXmlStreamReader xml_;
    int row_ = -1;
};

QString referenceOf(QPoint cell) {
    constexpr int letters = 26;
    QString column;
    for (int rest = cell.x() + 1; rest > 0; rest = (rest - 1) / letters) {
        column.prepend(QChar('A' + ((rest - 1) % letters)));
    }
    return column + QString::number(cell.y() + 1);
}

QString referenceOf(QRect area) {
    return referenceOf(area.topLeft()) + ':' + referenceOf(area.bottomRight());
}

SheetEditor::SheetEditor(PackageEditor& package, QString part, QRect replaced, const QString& scratch, QString name)
    : package_(package), part_(std::move(part)), name_(std::move(name)), file_(scratch) {
    file_.open(QIODevice::ReadWrite | QIODevice::Truncate);
    if (package.original().positionOf(part_)) {
        package.original().unpack(part_, [this](std::string_view piece) {
            write(QByteArray::fromRawData(piece.data(), qsizetype(piece.size())));
        });
        file_.seek(0);
        frame_.setContent(Reader(*this, replaced).frame());
    } else {
        frame_ = package.read(part_).ownerDocument();
    }
    if (childOf(frame(), "sheetData").isNull()) {
        throw package.original().unreadable(part_ + " is no sheet of cells");
    }
    prefix_ = childOf(frame(), "sheetData").tagName().remove("sheetData").toUtf8();
}

void SheetEditor::follow(const Resizing& resizing) {
    frame_.setContent(resizing.inXml(frame_.toByteArray(-1), Resizing::Place::OwnSheet));
    for (auto& [row, kept] : rows_) {
        for (auto& [column, cell] : kept.cells) {
            cell.content =
                cell.content.contains("f>") ? resizing.inXml(cell.content, Resizing::Place::OwnSheet) : cell.content;
        }
    }
}

SheetEditor::Cells SheetEditor::take(QRect area) {
    Cells taken;
    for (int column = area.left(); column <= area.right() && rows_.contains(area.top()); ++column) {
        taken.insert(rows_[area.top()].cells.extract(column));
    }
    return taken;
}

std::optional<QPoint> SheetEditor::filledCellIn(QRect area) const {
    for (auto row = rows_.lower_bound(area.top()); row != rows_.upper_bound(area.bottom()) && !area.isEmpty(); ++row) {
        for (const auto& [column, cell] : row->second.cells) {
            if (area.contains(column, row->first) && !cell.content.isEmpty()) {
                return QPoint(column, row->first);
            }
        }
    }
    return std::nullopt;
}

void SheetEditor::begin(QRect area) {
    for (const auto& [row, kept] : rows_) {
        area |= kept.cells.empty()
                    ? QRect()
                    : QRect(QPoint(kept.cells.begin()->first, row), QPoint(kept.cells.rbegin()->first, row));
    }
    childOrNew(frame(), "dimension", {"sheetViews", "sheetFormatPr", "cols", "sheetData"})
        .setAttribute("ref", referenceOf(area));
    const QByteArray text = frame_.toByteArray(-1);
    const QByteArray empty = '<' + prefix_ + "sheetData/>";
    const qsizetype at = text.indexOf(empty);
    end_ = "</" + prefix_ + "sheetData>" + text.sliced(at + empty.size());
    file_.resize(0);
    file_.seek(0);
    write(text.first(at) + '<' + prefix_ + "sheetData>");
}

void SheetEditor::put(int row, Cells cells) {
    writeRowsBefore(row);
    KeptRow content{{}, std::move(cells)};
    if (auto kept = rows_.extract(row)) {
        content.attributes = kept.mapped().attributes.replace(R"( hidden="1")", "").replace(R"( hidden="true")", "");
        content.cells.merge(kept.mapped().cells);
    }
    writeRow(row, content);
}

void SheetEditor::finish() {
    writeRowsBefore(rowCount);
    write(end_);
    write({});
    package_.replaceWithFile(part_, file_.fileName());
}

void SheetEditor::writeRowsBefore(int row) {
    while (!rows_.empty() && rows_.begin()->first < row) {
        const auto kept = rows_.extract(rows_.begin());
        writeRow(kept.key(), kept.mapped());
    }
}

void SheetEditor::writeRow(int row, const KeptRow& content) {
    m::checkCancelled();
    QByteArray text = '<' + prefix_ + "row r=\"" + QByteArray::number(row + 1) + '"' + content.attributes + '>';
    for (const auto& [column, cell] : content.cells) {
        text.append('<')
            .append(prefix_)
            .append("c r=\"")
            .append(referenceOf(QPoint(column, row)).toLatin1())
            .append('"');
        if (cell.style != 0) {
            text.append(" s=\"").append(QByteArray::number(cell.style)).append('"');
        }
        text.append(cell.attributes).append('>').append(cell.content).append("</").append(prefix_).append("c>");
    }
    write(text.append("</").append(prefix_).append("row>"));
}

/// No bytes flush the file.
void SheetEditor::write(const QByteArray& bytes) {
    if (bytes.isEmpty() ? !file_.flush() : file_.write(bytes) != bytes.size()) {
        throw Failure("Could not write '" + name_ + "': " + qt_error_string(errno) + '.');
    }
}

} // namespace millrace::excel
