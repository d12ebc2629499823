#pragma once

#include "runtime/connectors/excel/package.h"

#include <QDomDocument>
#include <QMap>

namespace millrace::excel {

/// Changes some parts of an .xlsx file in place. The others keep their very bytes.
class PackageEditor {
public:
    /// Writes a workbook of no sheets. `name` is for messages, here and below.
    static void createBlank(const QString& path, const QString& name);

    PackageEditor(const QString& path, QString name);

    /// As it was when this was made.
    const Package& original() const { return original_; }
    const QString& workbookPart() const { return workbookPart_; }

    /// The outermost element of a part, whose changes are saved.
    QDomElement edit(const QString& part);

    /// The same for a part that is only looked at.
    QDomElement read(const QString& part) const;

    /// Adds a part that `owner` names, and gives its name and the id that it has there. `kind` is such as "worksheet".
    Relationship add(const QString& owner, const QString& kind, const QString& xml);

    /// Changes the bytes of a part that is not edited in another way.
    void replace(const QString& part, const QByteArray& bytes) { rewritten_.insert(part, bytes); }

    /// For a part that is too big to keep in memory.
    void replaceWithFile(const QString& part, const QString& path);

    void remove(const QString& owner, const Relationship& relationship);

    /// Gives an element the attribute by which it refers to a part.
    void refer(QDomElement element, const Relationship& relationship) const;

    /// Throws a Failure if the file cannot be written.
    void save();

private:
    QString path_;
    QString name_;
    Package original_;
    QString workbookPart_;
    QString mainNamespace_;
    QString relationshipNamespace_;
    mutable QList<QDomDocument> opened_; ///< An element does not keep its document alive.
    QMap<QString, QDomDocument> edited_;
    QMap<QString, QByteArray> rewritten_;
    QMap<QString, QString> files_;
    QStringList removed_;
};

/// The styles of a workbook that has none, for `PackageEditor::add`.
QString plainStyles();

/// Elements go by their names without a prefix, and a new one gets that of its parent.
QList<QDomElement> childrenOf(const QDomElement& parent, const QString& name);
QDomElement childOf(const QDomElement& parent, const QString& name);

/// Adds a child before the first of those that must follow it.
QDomElement addChild(QDomElement parent, const QString& name, const QStringList& followers = {});
QDomElement childOrNew(const QDomElement& parent, const QString& name, const QStringList& followers = {});
void removeChildren(QDomElement parent, const QStringList& names);

} // namespace millrace::excel
