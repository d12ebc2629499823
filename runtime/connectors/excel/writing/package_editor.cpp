#include "runtime/connectors/excel/writing/package_editor.h"

#include "model/failure.h"

#include <QDir>
#include <QFile>

#include <zip.h>

namespace millrace::excel {
namespace {

const QString typesPart = "[Content_Types].xml";
const QString declaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
const QString spreadsheetType = "application/vnd.openxmlformats-officedocument.spreadsheetml.";

QString relationshipsXml(const QString& items = {}) {
    return declaration + R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">)" +
           items + "</Relationships>";
}

QString localName(const QDomElement& element) {
    return element.tagName().section(':', -1);
}

/// A zip that is being changed. Nothing is written before `close`.
class Archive {
public:
    Archive(const QString& path, int flags, QString name)
        : zip_(zip_open(QFile::encodeName(path).constData(), flags, nullptr), zip_discard), name_(std::move(name)) {
        if (!zip_) {
            throw Failure("Could not write '" + name_ + "': " + qt_error_string(errno) + '.');
        }
    }

    void put(const QString& part, std::optional<quint64> position, const QByteArray& bytes) {
        const QByteArray& kept = buffers_.emplace_back(bytes);
        put(part, position, zip_source_buffer(zip_.get(), kept.constData(), kept.size(), 0));
    }

    void putFile(const QString& part, std::optional<quint64> position, const QString& path) {
        put(part, position, zip_source_file(zip_.get(), QFile::encodeName(path).constData(), 0, -1));
    }

    void remove(quint64 position) { check(zip_delete(zip_.get(), position) == 0); }

    void close() {
        check(zip_close(zip_.get()) == 0);
        std::ignore = zip_.release(); // Closing has freed it.
    }

private:
    void put(const QString& part, std::optional<quint64> position, zip_source_t* source) {
        constexpr int quickLevel = 3;
        check(source != nullptr);
        const zip_int64_t at =
            position ? (zip_file_replace(zip_.get(), *position, source, 0) == 0 ? zip_int64_t(*position) : -1)
                     : zip_file_add(zip_.get(), part.toUtf8().constData(), source, ZIP_FL_ENC_UTF_8);
        if (at < 0) {
            zip_source_free(source);
        }
        check(at >= 0 && zip_set_file_compression(zip_.get(), at, ZIP_CM_DEFLATE, quickLevel) == 0);
    }

    void check(bool done) const {
        if (!done) {
            throw Failure("Could not write '" + name_ + "': " + QString::fromUtf8(zip_strerror(zip_.get())) + '.');
        }
    }

    QByteArrayList buffers_;
    std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
    QString name_;
};

} // namespace

QString plainStyles() {
    return R"(<styleSheet><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>)"
           R"(<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
           R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
           R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
           R"(<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>)"
           R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)";
}

void PackageEditor::createBlank(const QString& path, const QString& name) {
    const QString schemas = "http://schemas.openxmlformats.org/";
    const QMap<QString, QString> parts{
        {typesPart,
         declaration +
             QString(
                 R"(<Types xmlns="%1package/2006/content-types">)"
                 R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
                 R"(<Default Extension="xml" ContentType="application/xml"/>)"
                 R"(<Override PartName="/xl/workbook.xml" ContentType="%2sheet.main+xml"/></Types>)")
                 .arg(schemas, spreadsheetType)},
        {"_rels/.rels",
         relationshipsXml(
             QString(
                 R"(<Relationship Id="rId1" Type="%1officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/>)")
                 .arg(schemas))},
        {"xl/workbook.xml",
         declaration +
             QString(
                 R"(<workbook xmlns="%1spreadsheetml/2006/main"><bookViews><workbookView/></bookViews><sheets/></workbook>)")
                 .arg(schemas)}};
    Archive archive(path, ZIP_CREATE | ZIP_TRUNCATE, name);
    for (const auto [part, xml] : parts.asKeyValueRange()) {
        archive.put(part, {}, xml.toUtf8());
    }
    archive.close();
}

PackageEditor::PackageEditor(const QString& path, QString name)
    : path_(path), name_(std::move(name)), original_(path, name_) {
    const std::vector<Relationship> top = original_.relationshipsOf({});
    const auto main = std::ranges::find(top, "officeDocument", &Relationship::type);
    if (main == top.end() || main->part.endsWith(".bin")) {
        throw original_.unreadable("it has no workbook inside");
    }
    workbookPart_ = main->part;

    // A workbook in the strict form of the standard has other namespaces.
    const QDomElement workbook = read(workbookPart_);
    mainNamespace_ = workbook.attribute(
        workbook.tagName().contains(':') ? "xmlns:" + workbook.tagName().section(':', 0, 0) : "xmlns");
    for (const QDomElement& link : childrenOf(read(relationshipsPartOf({})), "Relationship")) {
        relationshipNamespace_ =
            link.attribute("Id") == main->id ? link.attribute("Type").section('/', 0, -2) : relationshipNamespace_;
    }
}

QDomElement PackageEditor::read(const QString& part) const {
    if (edited_.contains(part)) {
        return edited_[part].documentElement();
    }
    QByteArray bytes;
    original_.unpack(part, [&](std::string_view piece) { bytes.append(piece.data(), qsizetype(piece.size())); });
    QDomDocument document;
    if (QString fault; !document.setContent(bytes, &fault)) {
        throw original_.unreadable(part + ": " + fault);
    }
    return opened_.emplace_back(document).documentElement();
}

QDomElement PackageEditor::edit(const QString& part) {
    if (!edited_.contains(part)) {
        edited_.insert(part, read(part).ownerDocument());
    }
    return edited_[part].documentElement();
}

Relationship PackageEditor::add(const QString& owner, const QString& kind, const QString& xml) {
    const QString folder = workbookPart_.left(workbookPart_.lastIndexOf('/') + 1);
    Relationship added{.type = kind, .part = folder + kind + ".xml"};
    for (int number = 1;
         (number == 1 && kind != "styles") || original_.positionOf(added.part) || edited_.contains(added.part);
         ++number) {
        added.part = QString("%1%2s/%3%4.xml").arg(folder, kind, kind == "worksheet" ? "sheet" : kind).arg(number);
    }
    edited_[added.part].setContent(declaration + xml);
    edited_[added.part].documentElement().setAttribute("xmlns", mainNamespace_);

    QDomElement type = addChild(edit(typesPart), "Override");
    type.setAttribute("PartName", '/' + added.part);
    type.setAttribute("ContentType", spreadsheetType + kind + "+xml");

    const QString list = relationshipsPartOf(owner);
    if (!original_.positionOf(list) && !edited_.contains(list)) {
        edited_[list].setContent(relationshipsXml());
    }
    const QList<QDomElement> links = childrenOf(edit(list), "Relationship");
    const auto isTaken = [&](const QDomElement& link) { return link.attribute("Id") == added.id; };
    for (qsizetype number = links.size() + 1; added.id.isEmpty() || std::ranges::any_of(links, isTaken); ++number) {
        added.id = "rId" + QString::number(number);
    }
    QDomElement link = addChild(edit(list), "Relationship");
    link.setAttribute("Id", added.id);
    link.setAttribute("Type", relationshipNamespace_ + '/' + kind);
    link.setAttribute("Target", QDir('/' + owner.section('/', 0, -2)).relativeFilePath('/' + added.part));
    return added;
}

void PackageEditor::replaceWithFile(const QString& part, const QString& path) {
    edited_.remove(part);
    files_.insert(part, path);
}

void PackageEditor::remove(const QString& owner, const Relationship& relationship) {
    const auto drop = [this](const QString& part, const QString& name, const QString& attribute, const QString& value) {
        for (const QDomElement& element : childrenOf(edit(part), name)) {
            if (element.attribute(attribute).compare(value, Qt::CaseInsensitive) == 0) {
                edit(part).removeChild(element);
            }
        }
    };
    drop(relationshipsPartOf(owner), "Relationship", "Id", relationship.id);
    drop(typesPart, "Override", "PartName", '/' + relationship.part);
    removed_ << relationship.part;
}

void PackageEditor::refer(QDomElement element, const Relationship& relationship) const {
    element.setAttribute("xmlns:r", relationshipNamespace_);
    element.setAttribute("r:id", relationship.id);
}

void PackageEditor::save() {
    Archive archive(path_, 0, name_);
    for (const auto [part, document] : edited_.asKeyValueRange()) {
        archive.put(part, original_.positionOf(part), document.toByteArray(-1));
    }
    for (const auto [part, bytes] : rewritten_.asKeyValueRange()) {
        archive.put(part, original_.positionOf(part), bytes);
    }
    for (const auto [part, path] : files_.asKeyValueRange()) {
        archive.putFile(part, original_.positionOf(part), path);
    }
    for (const QString& part : removed_) {
        if (const std::optional<quint64> position = original_.positionOf(part)) {
            archive.remove(*position);
        }
    }
    archive.close();
}

QList<QDomElement> childrenOf(const QDomElement& parent, const QString& name) {
    QList<QDomElement> children;
    for (QDomElement child = parent.firstChildElement(); !child.isNull(); child = child.nextSiblingElement()) {
        if (localName(child) == name) {
            children << child;
        }
    }
    return children;
}

QDomElement childOf(const QDomElement& parent, const QString& name) {
    return childrenOf(parent, name).value(0);
}

QDomElement addChild(QDomElement parent, const QString& name, const QStringList& followers) {
    const QDomElement added =
        parent.ownerDocument().createElement(parent.tagName().chopped(localName(parent).size()) + name);
    QDomElement next = parent.firstChildElement();
    while (!next.isNull() && !followers.contains(localName(next))) {
        next = next.nextSiblingElement();
    }
    return (next.isNull() ? parent.appendChild(added) : parent.insertBefore(added, next)).toElement();
}

QDomElement childOrNew(const QDomElement& parent, const QString& name, const QStringList& followers) {
    const QDomElement found = childOf(parent, name);
    return found.isNull() ? addChild(parent, name, followers) : found;
}

void removeChildren(QDomElement parent, const QStringList& names) {
    for (const QString& name : names) {
        for (const QDomElement& child : childrenOf(parent, name)) {
            parent.removeChild(child);
        }
    }
}

} // namespace millrace::excel
